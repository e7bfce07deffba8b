import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;

/**
 * Writes segment files that no producer could get past today's broker, with Kafka's own record
 * builder: {@code Segments legacy|hostile FILE}. Each batch takes four offsets, and has no record at
 * the second, as if it had been compacted away.
 */
public final class Segments {
  private static final long TIME = 1_767_225_600_000L;
  private static final int LENGTH_AT = 8;
  private static final int CRC_AT = 17;
  private static final int CHECKED_FROM = 21;
  private static final int HEADER_BYTES = 61;

  private static long nextOffset = 0;

  public static void main(String[] args) throws IOException {
    try (OutputStream segment = Files.newOutputStream(Path.of(args[1]))) {
      if (args[0].equals("legacy")) {
        legacy(segment);
      } else {
        hostile(segment);
      }
    }
  }

  private static void legacy(OutputStream segment) throws IOException {
    for (int magic = 0; magic <= 2; magic++) {
      for (String codec : new String[] {"none", "gzip", "snappy", "lz4"}) {
        segment.write(batch(magic, codec, TimestampType.CREATE_TIME));
      }
    }
    segment.write(batch(1, "gzip", TimestampType.LOG_APPEND_TIME));
  }

  /** Offsets 4 to 7 declare a record of 2 GB, and 12 to 15 decompress to 1 GB. Both CRCs hold. */
  private static void hostile(OutputStream segment) throws IOException {
    byte[] hugeLength = {(byte) 0xfe, (byte) 0xff, (byte) 0xff, (byte) 0xff, 0x0f, 0, 0, 0};
    ByteArrayOutputStream bomb = new ByteArrayOutputStream();
    try (OutputStream zstd = new ZstdOutputStream(bomb, 1)) {
      byte[] megabyte = new byte[1 << 20];
      for (int i = 0; i < 1024; i++) {
        zstd.write(megabyte);
      }
    }
    segment.write(batch(2, "none", TimestampType.CREATE_TIME));
    segment.write(withBody(batch(2, "none", TimestampType.CREATE_TIME), hugeLength));
    segment.write(batch(2, "zstd", TimestampType.CREATE_TIME));
    segment.write(withBody(batch(2, "zstd", TimestampType.CREATE_TIME), bomb.toByteArray()));
    segment.write(batch(2, "lz4", TimestampType.CREATE_TIME));
  }

  private static byte[] batch(int magic, String codec, TimestampType type) {
    long base = nextOffset;
    nextOffset += 4;
    long appendTime = type == TimestampType.LOG_APPEND_TIME ? TIME + 1_000_000 : -1;
    Compression compression = Compression.of(codec).build();
    MemoryRecordsBuilder builder =
        MemoryRecords.builder(
            ByteBuffer.allocate(4096), (byte) magic, compression, type, base, appendTime);
    for (long offset : new long[] {base, base + 2, base + 3}) {
      byte[] key = offset == base ? null : ("key-" + offset).getBytes(UTF_8);
      byte[] value = ("magic " + magic + " " + codec + " #" + offset).getBytes(UTF_8);
      builder.appendWithOffset(offset, TIME + offset, key, value);
    }
    ByteBuffer built = builder.build().buffer();
    byte[] bytes = new byte[built.remaining()];
    built.get(bytes);
    return bytes;
  }

  private static byte[] withBody(byte[] batch, byte[] body) {
    ByteBuffer changed = ByteBuffer.allocate(HEADER_BYTES + body.length);
    changed.put(batch, 0, HEADER_BYTES).put(body);
    changed.putInt(LENGTH_AT, changed.capacity() - LENGTH_AT - Integer.BYTES);
    CRC32C crc = new CRC32C();
    crc.update(changed.array(), CHECKED_FROM, changed.capacity() - CHECKED_FROM);
    return changed.putInt(CRC_AT, (int) crc.getValue()).array();
  }
}
