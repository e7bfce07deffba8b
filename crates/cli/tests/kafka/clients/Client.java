import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Apache Kafka's own client: {@code Client BOOTSTRAP TOPIC [CODEC…]} writes a batch with each codec
 * to partition 0, then prints all that the partition holds as a JSON array.
 */
public final class Client {
  public static void main(String[] args) throws Exception {
    for (String codec : Arrays.copyOfRange(args, 2, args.length)) {
      write(args[0], args[1], codec);
    }
    new ObjectMapper().writeValue(System.out, read(args[0], args[1]));
  }

  /** The batch is large enough to span several blocks of each codec's framing. */
  private static void write(String bootstrap, String topic, String codec) throws Exception {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", bootstrap,
            "compression.type", codec,
            "batch.size", 500_000,
            "linger.ms", 10_000);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      List<Future<?>> sent = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        String value = "java " + codec + " #" + i + " " + "parcel ".repeat(100);
        var record = new ProducerRecord<>(topic, 0, "key-" + i, value);
        record.headers().add("codec", codec.getBytes(UTF_8));
        sent.add(producer.send(record));
      }
      producer.flush();
      for (Future<?> outcome : sent) {
        outcome.get();
      }
    }
  }

  private static List<Map<String, Object>> read(String bootstrap, String topic) {
    Map<String, Object> settings = Map.of("bootstrap.servers", bootstrap, "fetch.max.wait.ms", 10);
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      TopicPartition partition = new TopicPartition(topic, 0);
      consumer.assign(List.of(partition));
      consumer.seekToBeginning(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      List<Map<String, Object>> records = new ArrayList<>();
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofSeconds(1)).forEach(record -> records.add(describe(record)));
      }
      return records;
    }
  }

  /** Jackson writes bytes as base64. */
  private static Map<String, Object> describe(ConsumerRecord<byte[], byte[]> record) {
    List<Object[]> headers = new ArrayList<>();
    record.headers().forEach(header -> headers.add(new Object[] {header.key(), header.value()}));
    Map<String, Object> fields = new HashMap<>();
    fields.put("topic", record.topic());
    fields.put("partition", record.partition());
    fields.put("offset", record.offset());
    fields.put("timestamp", record.timestamp());
    fields.put("key", record.key());
    fields.put("value", record.value());
    fields.put("headers", headers);
    return fields;
  }
}
