// Produce sends made-up orders with franz-go, or prints them for kcat. They have the shape of the
// template in xtask/src/bench/suites/write.rs.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	bootstrap = flag.String("bootstrap", "", "brokers, separated by commas; without any, print key, tab and value")
	topic     = flag.String("topic", "", "the topic to write to")
	records   = flag.Int("records", 0, "how many records to make")
)

// Records are cut from slabs, which spares the allocator.
const slabRecords = 4096

func main() {
	flag.Parse()
	debug.SetGCPercent(400)
	run := send
	if *bootstrap == "" {
		run = printLines
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// send keeps franz-go's defaults of idempotence and acks from all replicas.
func send() error {
	client, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(*bootstrap, ",")...),
		kgo.DefaultProduceTopic(*topic),
		kgo.ProducerBatchCompression(kgo.Lz4Compression()),
		kgo.ProducerLinger(20*time.Millisecond),
		kgo.MaxBufferedRecords(100_000),
	)
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, outcome := context.Background(), kgo.AbortingFirstErrPromise(client)
	generate(func(record *kgo.Record) { client.Produce(ctx, record, outcome.Promise()) })
	return errors.Join(client.Flush(ctx), outcome.Err())
}

func printLines() error {
	out := bufio.NewWriter(os.Stdout)
	generate(func(record *kgo.Record) {
		out.Write(record.Key)
		out.WriteByte('\t')
		out.Write(record.Value)
		out.WriteByte('\n')
	})
	return out.Flush()
}

func generate(take func(*kgo.Record)) {
	for done := 0; done < *records; done += slabRecords {
		slab := make([]kgo.Record, min(slabRecords, *records-done))
		bytes, now := make([]byte, 0, 300*len(slab)), time.Now()
		placedAt := now.Format("2006-01-02T15:04:05")
		for i := range slab {
			start := len(bytes)
			bytes = strconv.AppendInt(append(bytes, "ORD-"...), int64(done+i+1), 10)
			key := bytes[start:]
			bytes = appendOrder(bytes, key, placedAt)
			slab[i] = kgo.Record{Key: key, Value: bytes[start+len(key):], Timestamp: now}
			take(&slab[i])
		}
	}
}

func appendOrder(b, id []byte, placedAt string) []byte {
	b = append(append(b, `{"order_id":"`...), id...)
	b = strconv.AppendInt(append(b, `","customer":"customer-`...), 1+rand.Int64N(100_000), 10)
	b = append(append(b, `","status":"`...), []string{"NEW", "PAID", "SHIPPED"}[rand.IntN(3)]...)
	b = strconv.AppendInt(append(b, `","quantity":`...), 1+rand.Int64N(9), 10)
	cents := 500 + rand.Int64N(499_501)
	b = strconv.AppendInt(append(b, `,"amount":`...), cents/100, 10)
	b = append(b, '.', byte('0'+cents/10%10), byte('0'+cents%10))
	b = strconv.AppendBool(append(b, `,"currency":"EUR","gift":`...), rand.IntN(2) == 0)
	b = appendUUID(append(b, `,"trace":"`...))
	return append(append(append(b, `","placed_at":"`...), placedAt...), `"}`...)
}

func appendUUID(b []byte) []byte {
	var id [16]byte
	binary.LittleEndian.PutUint64(id[:], rand.Uint64())
	binary.LittleEndian.PutUint64(id[8:], rand.Uint64())
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	for _, group := range [][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		b = append(hex.AppendEncode(b, group), '-')
	}
	return hex.AppendEncode(b, id[10:])
}
