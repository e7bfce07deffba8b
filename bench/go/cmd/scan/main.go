// Scan is the benchmark's franz-go peer: it counts a topic's matching values, on all cores.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	bootstrap      = flag.String("bootstrap", "", "brokers, separated by commas")
	topic          = flag.String("topic", "", "the topic to read")
	test           = flag.String("test", "contains", "contains, json-customer, json-amount, avro-customer or avro-amount")
	operand        = flag.String("operand", "", "the text to find, or the amount to exceed")
	schemaFile     = flag.String("schema", "", "the Avro schema's file")
	clients        = flag.Int("clients", runtime.NumCPU()+1, "how many clients read side by side")
	fetchBytes     = flag.Int("fetch-bytes", 1<<20, "the most that one fetch returns")
	partitionBytes = flag.Int("partition-bytes", 1<<20, "the most that one fetch returns for a partition")
	gcPercent      = flag.Int("gc-percent", 400, "GOGC")
)

// span is the offsets [from, to) of a partition.
type span struct{ from, to int64 }

func main() {
	flag.Parse()
	debug.SetGCPercent(*gcPercent)
	access, err := connection()
	if err != nil {
		log.Fatal(err)
	}
	shares, err := divide(access)
	if err != nil {
		log.Fatal(err)
	}
	var matches atomic.Int64
	var readers sync.WaitGroup
	for _, share := range shares {
		readers.Go(func() {
			count, err := scan(access, share)
			if err != nil {
				log.Fatal(err)
			}
			matches.Add(count)
		})
	}
	readers.Wait()
	fmt.Println(matches.Load())
}

// divide deals the partitions out to the clients. Too few partitions are cut into ranges instead.
func divide(access []kgo.Opt) ([]map[int32]span, error) {
	admin, err := kadm.NewOptClient(access...)
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	ends, err := admin.ListEndOffsets(context.Background(), *topic)
	if err = errors.Join(err, ends.Error()); err != nil {
		return nil, err
	}
	n := int64(*clients)
	shares := make([]map[int32]span, n)
	for i := range n {
		shares[i] = map[int32]span{}
		for partition, end := range ends[*topic] {
			own := span{0, end.Offset}
			if len(ends[*topic]) < *clients {
				own = span{end.Offset * i / n, end.Offset * (i + 1) / n}
			} else if int64(partition)%n != i {
				continue
			}
			if own.from < own.to {
				shares[i][partition] = own
			}
		}
	}
	return shares, nil
}

func scan(access []kgo.Opt, share map[int32]span) (count int64, err error) {
	matches, err := newTest()
	if err != nil {
		return 0, err
	}
	starts := map[int32]kgo.Offset{}
	for partition, own := range share {
		starts[partition] = kgo.NewOffset().At(own.from)
	}
	// Never closed: the process is about to end, and a polite goodbye would be timed.
	client, err := kgo.NewClient(append(
		slices.Clone(access),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{*topic: starts}),
		kgo.FetchMaxBytes(int32(*fetchBytes)),
		kgo.FetchMaxPartitionBytes(int32(*partitionBytes)),
		kgo.FetchMaxWait(10*time.Millisecond),
		kgo.WithPools(&pools{}),
	)...)
	if err != nil {
		return 0, err
	}
	for len(share) > 0 {
		fetches := client.PollFetches(context.Background())
		if err := fetches.Err(); err != nil {
			return 0, err
		}
		fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
			end := share[fetched.Partition].to
			for _, record := range fetched.Records {
				if record.Offset < end && matches(record.Value) {
					count++
				}
				if record.Offset == end-1 {
					delete(share, fetched.Partition)
				}
				record.Recycle()
			}
		})
	}
	return count, nil
}
