import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;

/**
 * What only Apache's own admin client can do. {@code Admin BOOTSTRAP} takes a command on each line
 * of standard input, and prints a line when it has taken effect:
 *
 * <pre>
 * move TOPIC BROKER…       puts partition 0 on these brokers
 * in-sync TOPIC BROKER…    waits until each partition is led by, and in sync on, exactly these
 * quota CLIENT-ID [BYTES]  sets or lifts the cap on what the client fetches each second
 * </pre>
 */
public final class Admin {
  private static final long PATIENCE_MILLIS = 120_000;

  public static void main(String[] args) throws Exception {
    var commands = new BufferedReader(new InputStreamReader(System.in));
    try (var admin = AdminClient.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
      for (String line; (line = commands.readLine()) != null; ) {
        String[] words = line.split(" ");
        List<Integer> numbers = Arrays.stream(words).skip(2).map(Integer::valueOf).toList();
        switch (words[0]) {
          case "move" -> move(admin, words[1], numbers);
          case "in-sync" -> await(admin, words[1], partition -> isOn(partition, numbers));
          case "quota" -> quota(admin, words[1], numbers);
          default -> throw new IllegalArgumentException(line);
        }
        System.out.println("done");
      }
    }
  }

  private static void move(AdminClient admin, String topic, List<Integer> brokers)
      throws Exception {
    var target = Optional.of(new NewPartitionReassignment(brokers));
    admin.alterPartitionReassignments(Map.of(new TopicPartition(topic, 0), target)).all().get();
    await(admin, topic, partition -> partition.partition() != 0 || isOn(partition, brokers));
  }

  private static void quota(AdminClient admin, String client, List<Integer> rate) throws Exception {
    var entity = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, client));
    Double bytes = rate.isEmpty() ? null : Double.valueOf(rate.get(0));
    var change = new ClientQuotaAlteration.Op("consumer_byte_rate", bytes);
    admin.alterClientQuotas(List.of(new ClientQuotaAlteration(entity, List.of(change)))).all().get();
  }

  private static boolean isOn(TopicPartitionInfo partition, List<Integer> brokers) {
    return partition.leader() != null
        && brokers.contains(partition.leader().id())
        && partition.isr().stream().map(Node::id).sorted().toList().equals(brokers);
  }

  private static void await(AdminClient admin, String topic, Predicate<TopicPartitionInfo> holds)
      throws InterruptedException {
    long deadline = System.currentTimeMillis() + PATIENCE_MILLIS;
    Object seen = null;
    while (System.currentTimeMillis() < deadline) {
      try {
        var described = admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic);
        if (described.partitions().stream().allMatch(holds)) {
          return;
        }
        seen = described;
      } catch (ExecutionException whileBrokersChange) {
        seen = whileBrokersChange;
      }
      Thread.sleep(100);
    }
    throw new IllegalStateException("still " + seen);
  }
}
