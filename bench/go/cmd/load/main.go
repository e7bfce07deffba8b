// Load fills a topic with the benchmark's orders, unless it already holds them.
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log"
	"runtime/debug"
	"strings"
	"time"

	"github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"ksift/bench/orders"
)

// Records are flushed this many at a time, so that batches fill up even with 1,000 partitions.
const chunkRecords = 400_000

var (
	bootstrap  = flag.String("bootstrap", "", "brokers, separated by commas")
	topic      = flag.String("topic", "", "the topic to fill")
	records    = flag.Int("records", 0, "how many records to write")
	partitions = flag.Int("partitions", 6, "how many partitions to create")
	codec      = flag.String("codec", "lz4", "none, gzip, snappy, lz4 or zstd")
	batchBytes = flag.Int("batch-bytes", 16384, "the most that a batch holds before compression")
	encoding   = flag.String("encoding", "json", "json, avro or protobuf")
	schemaFile = flag.String("schema", "", "the Avro schema's file")
	schemaID   = flag.Uint("schema-id", 0, "the id that goes in Confluent's prefix")
	needle     = flag.String("needle", "", "the rare customer id")
)

var codecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
	"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

func main() {
	flag.Parse()
	debug.SetGCPercent(200)
	if err := load(context.Background()); err != nil {
		log.Fatalf("cannot load %s: %v", *topic, err)
	}
}

func load(ctx context.Context) error {
	compression, known := codecs[*codec]
	if !known {
		return fmt.Errorf("unknown codec %q", *codec)
	}
	encode, err := encoder()
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(*bootstrap, ",")...),
		kgo.DefaultProduceTopic(*topic),
		kgo.ProducerBatchCompression(compression),
		kgo.ProducerBatchMaxBytes(int32(*batchBytes)),
		kgo.ManualFlushing(),
		kgo.MaxBufferedRecords(chunkRecords),
		kgo.MetadataMinAge(100*time.Millisecond),
	)
	if err != nil {
		return err
	}
	defer client.Close()
	if loaded, err := prepareTopic(ctx, kadm.NewClient(client)); loaded || err != nil {
		return err
	}

	chunks := make(chan []kgo.Record)
	go generate(encode, chunks)
	for chunk := range chunks {
		outcome := kgo.AbortingFirstErrPromise(client)
		for i := range chunk {
			client.Produce(ctx, &chunk[i], outcome.Promise())
		}
		if err := errors.Join(client.Flush(ctx), outcome.Err()); err != nil {
			return err
		}
	}
	return nil
}

// prepareTopic reports that the topic is complete, or else leaves it new and empty.
func prepareTopic(ctx context.Context, admin *kadm.Client) (loaded bool, err error) {
	existing, err := admin.ListTopics(ctx)
	if err != nil {
		return false, err
	}
	if existing.Has(*topic) {
		ends, err := admin.ListEndOffsets(ctx, *topic)
		if err = errors.Join(err, ends.Error()); err != nil {
			return false, err
		}
		total := 0
		ends.Each(func(end kadm.ListedOffset) { total += int(end.Offset) })
		if total == *records {
			return true, nil
		}
		if _, err := admin.DeleteTopic(ctx, *topic); err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return false, err
		}
	}
	keepForever := map[string]*string{"retention.ms": kadm.StringPtr("-1")}
	_, err = admin.CreateTopic(ctx, int32(*partitions), 1, keepForever, *topic)
	return false, err
}

type encodeFunc func(*orders.Order, []byte) []byte

func encoder() (encodeFunc, error) {
	prefix := binary.BigEndian.AppendUint32([]byte{0}, uint32(*schemaID))
	switch *encoding {
	case "json":
		return (*orders.Order).AppendJSON, nil
	case "protobuf":
		const firstMessage = 0
		return func(order *orders.Order, b []byte) []byte {
			return order.AppendProtobuf(append(append(b, prefix...), firstMessage))
		}, nil
	case "avro":
		schema, err := avro.ParseFiles(*schemaFile)
		return func(order *orders.Order, b []byte) []byte {
			body, err := avro.Marshal(schema, order)
			if err != nil {
				log.Fatal(err)
			}
			return append(append(b, prefix...), body...)
		}, err
	}
	return nil, fmt.Errorf("unknown encoding %q", *encoding)
}

func generate(encode encodeFunc, chunks chan<- []kgo.Record) {
	defer close(chunks)
	generator := orders.NewGenerator(*needle)
	for left := *records; left > 0; left -= chunkRecords {
		chunk := make([]kgo.Record, min(left, chunkRecords))
		values := make([]byte, 0, 400*len(chunk))
		for i := range chunk {
			order, from := generator.Next(), len(values)
			values = encode(order, values)
			source, trace := generator.Headers()
			chunk[i] = kgo.Record{
				Key:       []byte(order.ID),
				Value:     values[from:],
				Timestamp: order.CreatedAt,
				Headers:   []kgo.RecordHeader{{Key: "source", Value: source}, {Key: "trace-id", Value: trace}},
			}
		}
		chunks <- chunk
	}
}
