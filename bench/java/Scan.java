import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * The benchmark's Java peer: counts a topic's matching values, on all cores.
 *
 * <p>Arguments: BOOTSTRAP TOPIC TEST OPERAND [SCHEMA]. It warms the JVM up on the start of the
 * topic, then prints the count, wall seconds and CPU seconds of one whole pass, as a server that has
 * been running for a while would do it. System properties override the tuning, and
 * {@code settings} names a file of further settings.
 */
public final class Scan {
  private static final int CONSUMERS =
      Integer.getInteger("consumers", Runtime.getRuntime().availableProcessors());
  private static final long WARM_UP_RECORDS = Long.getLong("warm.up.records", 2_000_000);

  /** The offsets [from, to) of a partition. */
  private record Span(long from, long to) {}

  public static void main(String[] args) throws Exception {
    pass(args, WARM_UP_RECORDS / 2 / CONSUMERS);
    // A second short pass lets the JIT compiler see the ends of the loops too.
    pass(args, WARM_UP_RECORDS / 2 / CONSUMERS);
    long cpu = cpuNanos();
    long start = System.nanoTime();
    long count = pass(args, Long.MAX_VALUE);
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.println(count + " " + seconds + " " + (cpuNanos() - cpu) / 1e9);
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static long pass(String[] args, long limit) throws Exception {
    List<Callable<Long>> readers = new ArrayList<>();
    for (int i = 0; i < CONSUMERS; i++) {
      int index = i;
      Predicate<ByteBuffer> test = Tests.named(args[2], args[3], args.length > 4 ? args[4] : null);
      readers.add(() -> scan(args[0], args[1], index, test, limit));
    }
    ExecutorService threads = Executors.newFixedThreadPool(CONSUMERS);
    try {
      long count = 0;
      for (Future<Long> reader : threads.invokeAll(readers)) {
        count += reader.get();
      }
      return count;
    } finally {
      threads.shutdown();
    }
  }

  private static long scan(
      String bootstrap, String topic, int index, Predicate<ByteBuffer> test, long limit)
      throws IOException {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "bootstrap.servers", bootstrap,
            "fetch.max.bytes", Integer.getInteger("fetch.bytes", 4 << 20),
            "max.partition.fetch.bytes", Integer.getInteger("partition.bytes", 1 << 20),
            "max.poll.records", Integer.getInteger("poll.records", 2000),
            "receive.buffer.bytes", -1,
            "fetch.max.wait.ms", 10,
            "enable.metrics.push", false));
    if (System.getProperty("settings") != null) {
      try (Reader file = Files.newBufferedReader(Path.of(System.getProperty("settings")))) {
        settings.load(file);
      }
    }
    // ByteBufferDeserializer hands out views of the batch, where the usual one would copy.
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
      Map<TopicPartition, Span> share = share(consumer, topic, index);
      consumer.assign(share.keySet());
      share.forEach((partition, span) -> consumer.seek(partition, span.from));
      long count = 0;
      for (long read = 0; !share.isEmpty() && read < limit; ) {
        ConsumerRecords<ByteBuffer, ByteBuffer> polled = consumer.poll(Duration.ofSeconds(1));
        read += polled.count();
        for (TopicPartition partition : polled.partitions()) {
          long end = share.get(partition).to;
          for (ConsumerRecord<ByteBuffer, ByteBuffer> record : polled.records(partition)) {
            if (record.offset() < end && test.test(record.value())) {
              count++;
            }
            if (record.offset() == end - 1) {
              share.remove(partition);
              consumer.pause(List.of(partition));
            }
          }
        }
      }
      return count;
    }
  }

  /** One consumer's partitions. Too few partitions are cut into ranges instead. */
  private static Map<TopicPartition, Span> share(
      KafkaConsumer<?, ?> consumer, String topic, int index) {
    List<TopicPartition> partitions =
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList();
    Map<TopicPartition, Span> share = new HashMap<>();
    consumer
        .endOffsets(partitions)
        .forEach(
            (partition, end) -> {
              if (partitions.size() < CONSUMERS) {
                share.put(
                    partition, new Span(end * index / CONSUMERS, end * (index + 1) / CONSUMERS));
              } else if (partition.partition() % CONSUMERS == index) {
                share.put(partition, new Span(0, end));
              }
            });
    share.values().removeIf(span -> span.from == span.to);
    return share;
  }
}
