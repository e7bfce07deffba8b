import com.google.protobuf.CodedInputStream;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.Utf8;

/** What the Java peer can ask of a value. Each test is for use by one thread. */
final class Tests {
  private static final int AVRO_PREFIX = 5;
  private static final int PROTOBUF_PREFIX = 6;

  static Predicate<ByteBuffer> named(String name, String operand, String schema) throws Exception {
    return switch (name) {
      case "contains" -> contains(operand);
      case "avro-customer", "avro-amount" -> avro(name, operand, Path.of(schema));
      case "protobuf-customer", "protobuf-amount" -> protobuf(name, operand, Path.of(schema));
      default -> throw new IllegalArgumentException("unknown test " + name);
    };
  }

  /** A Latin-1 string is a plain copy of the bytes, and searching it is a vectorised intrinsic. */
  private static Predicate<ByteBuffer> contains(String text) {
    return value ->
        new String(value.array(), start(value), value.remaining(), StandardCharsets.ISO_8859_1)
            .contains(text);
  }

  private static Predicate<ByteBuffer> avro(String name, String operand, Path file)
      throws IOException {
    Schema schema = new Schema.Parser().parse(file.toFile());
    Predicate<GenericRecord> holds;
    if (name.endsWith("amount")) {
      int amount = schema.getField("amount").pos();
      double least = Double.parseDouble(operand);
      holds = order -> (Double) order.get(amount) > least;
    } else {
      Schema.Field customer = schema.getField("customer");
      int id = customer.schema().getField("id").pos();
      Utf8 wanted = new Utf8(operand);
      holds = order -> wanted.equals(((GenericRecord) order.get(customer.pos())).get(id));
    }
    GenericData data = new GenericData().setFastReaderEnabled(true);
    GenericDatumReader<GenericRecord> reader = new GenericDatumReader<>(schema, schema, data);
    GenericRecord reused = new GenericData.Record(schema);
    BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);
    return value -> {
      int length = value.remaining() - AVRO_PREFIX;
      DecoderFactory.get().binaryDecoder(value.array(), start(value) + AVRO_PREFIX, length, decoder);
      try {
        return holds.test(reader.read(reused, decoder));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  private static Predicate<ByteBuffer> protobuf(String name, String operand, Path file)
      throws Exception {
    FileDescriptorProto proto = FileDescriptorProto.parseFrom(Files.readAllBytes(file));
    Descriptor type = FileDescriptor.buildFrom(proto, new FileDescriptor[0]).getMessageTypes().get(0);
    Predicate<DynamicMessage> holds;
    if (name.endsWith("amount")) {
      FieldDescriptor amount = type.findFieldByName("amount");
      double least = Double.parseDouble(operand);
      holds = order -> (Double) order.getField(amount) > least;
    } else {
      FieldDescriptor customer = type.findFieldByName("customer");
      FieldDescriptor id = customer.getMessageType().findFieldByName("id");
      holds = order -> operand.equals(((DynamicMessage) order.getField(customer)).getField(id));
    }
    return value -> {
      int length = value.remaining() - PROTOBUF_PREFIX;
      var input = CodedInputStream.newInstance(value.array(), start(value) + PROTOBUF_PREFIX, length);
      try {
        // A partial build skips the walk that looks for required fields, which proto3 lacks.
        return holds.test(DynamicMessage.newBuilder(type).mergeFrom(input).buildPartial());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  private static int start(ByteBuffer value) {
    return value.arrayOffset() + value.position();
  }
}
