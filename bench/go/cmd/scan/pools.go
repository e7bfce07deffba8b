package main

import (
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// pools lets franz-go reuse each batch's records and decompressed bytes.
type pools struct {
	bytes   stack[byte]
	records stack[kgo.Record]
}

func (p *pools) GetDecompressBytes([]byte, kgo.CompressionCodecType) []byte { return p.bytes.get(0) }
func (p *pools) PutDecompressBytes(b []byte)                                { p.bytes.put(b) }
func (p *pools) GetRecords(n int) []kgo.Record                              { return p.records.get(n) }
func (p *pools) PutRecords(r []kgo.Record)                                  { p.records.put(r) }

// stack is used in place of sync.Pool, which would allocate a header for every slice put back.
type stack[T any] struct {
	lock sync.Mutex
	free [][]T
}

func (s *stack[T]) get(capacity int) []T {
	s.lock.Lock()
	defer s.lock.Unlock()
	if last := len(s.free) - 1; last >= 0 {
		slice := s.free[last]
		s.free = s.free[:last]
		if cap(slice) >= capacity {
			return slice[:capacity]
		}
	}
	return make([]T, capacity)
}

func (s *stack[T]) put(slice []T) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.free = append(s.free, slice)
}
