// Scratch looks after the topic that a measured program writes to.
//
//	scratch BOOTSTRAP TOPIC PARTITIONS   makes it new and empty
//	scratch BOOTSTRAP TOPIC              prints how many records it holds, and deletes it
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, bootstrap, topic string, partitions []string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(bootstrap, ",")...), kgo.MetadataMinAge(10*time.Millisecond))
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	if len(partitions) > 0 {
		return create(ctx, admin, topic, partitions[0])
	}
	total, err := count(ctx, admin, topic)
	fmt.Println(total)
	return errors.Join(err, remove(ctx, admin, topic))
}

// create returns once every partition answers, so that no program is timed waiting for one.
func create(ctx context.Context, admin *kadm.Client, topic, partitions string) error {
	width, err := strconv.Atoi(partitions)
	if err = errors.Join(err, remove(ctx, admin, topic)); err != nil {
		return err
	}
	if _, err := admin.CreateTopic(ctx, int32(width), 1, nil, topic); err != nil {
		return err
	}
	for range 300 {
		time.Sleep(100 * time.Millisecond)
		if _, err = count(ctx, admin, topic); err == nil {
			break
		}
	}
	return err
}

func count(ctx context.Context, admin *kadm.Client, topic string) (total int64, err error) {
	ends, err := admin.ListEndOffsets(ctx, topic)
	ends.Each(func(end kadm.ListedOffset) { total += end.Offset })
	return total, errors.Join(err, ends.Error())
}

func remove(ctx context.Context, admin *kadm.Client, topic string) error {
	if _, err := admin.DeleteTopic(ctx, topic); !errors.Is(err, kerr.UnknownTopicOrPartition) {
		return err
	}
	return nil
}
