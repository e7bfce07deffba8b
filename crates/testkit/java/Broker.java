import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Formats a node's storage if it is new, then runs Apache Kafka, in one JVM to save a start-up.
 *
 * <p>Arguments: the server's properties file, then any further arguments for the format command.
 */
public final class Broker {
  public static void main(String[] args) {
    if (Boolean.getBoolean("ksift.tethered")) {
      Thread tether = new Thread(Broker::haltWithParent, "tether");
      tether.setDaemon(true);
      tether.start();
    }
    List<String> format = new ArrayList<>(List.of("format", "--ignore-formatted", "--config"));
    format.addAll(List.of(args));
    int status = kafka.tools.StorageTool.execute(format.toArray(String[]::new), System.out);
    if (status != 0) {
      System.exit(status);
    }
    kafka.Kafka.main(new String[] {args[0]});
  }

  /** Standard input is a pipe from the parent, so it ends however the parent dies. */
  private static void haltWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(1);
  }
}
