import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Takes a file of regexes and a file of texts, each a line of hexadecimal UTF-8. For each regex it
 * prints "error", or a 1 or 0 for each text.
 */
public class Oracle {
    public static void main(String[] files) throws Exception {
        List<String> texts = read(files[1]);
        for (String regex : read(files[0])) {
            try {
                Pattern pattern = Pattern.compile(regex);
                StringBuilder row = new StringBuilder();
                texts.forEach(text -> row.append(pattern.matcher(text).find() ? '1' : '0'));
                System.out.println(row);
            } catch (PatternSyntaxException refused) {
                System.out.println("error");
            }
        }
    }

    private static List<String> read(String file) throws Exception {
        return Files.readAllLines(Path.of(file)).stream()
                .map(line -> new String(HexFormat.of().parseHex(line), StandardCharsets.UTF_8))
                .toList();
    }
}
