import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A piece of source: fixed text around smaller pieces, with what the reducer may do to it. Whatever
 * keeps a program from racing or running forever is in the fixed text or follows from the types.
 */
final class Code {
  static final Code NOTHING = of("");

  /** Any piece of the same type may take its place. Null if it must stay. */
  final Type type;

  /** It goes when all pieces of that name do, as a parameter goes with its arguments. Or null. */
  final String name;

  private final List<Object> parts;
  private final String separator;

  private Code(Type type, String name, List<Object> parts, String separator) {
    this.type = type;
    this.name = name;
    this.parts = parts;
    this.separator = separator;
  }

  /** Each {@code #} stands for the next of {@code holes}: a Code, or else its text. */
  static Code of(String template, Object... holes) {
    String[] texts = template.split("#", -1);
    if (texts.length != holes.length + 1) throw new IllegalArgumentException(template);
    List<Object> parts = new ArrayList<>(List.of(texts[0]));
    for (int i = 0; i < holes.length; i++) parts.addAll(List.of(holes[i], texts[i + 1]));
    return new Code(null, null, parts, "");
  }

  /** A piece that is empty gets no separator. */
  static Code join(String separator, List<Code> pieces) {
    return new Code(null, null, List.copyOf(pieces), separator);
  }

  Code as(Type newType) {
    return newType.equals(type) ? this : new Code(newType, null, List.of(this), "");
  }

  Code named(String newName) {
    return new Code(null, newName, List.of(this), "");
  }

  List<Code> children() {
    return parts.stream().filter(Code.class::isInstance).map(Code.class::cast).toList();
  }

  /** What is in its place. The key of an edit is a piece or a name. */
  Code after(Map<Object, Code> edits) {
    if (name != null && edits.containsKey(name)) return NOTHING;
    return edits.containsKey(this) ? edits.get(this).after(edits) : this;
  }

  String text(Map<Object, Code> edits) {
    Code edited = after(edits);
    StringBuilder text = new StringBuilder();
    for (Object part : edited.parts) {
      String next = part instanceof Code code ? code.text(edits) : part.toString();
      if (!next.isEmpty()) text.append(text.isEmpty() ? "" : edited.separator).append(next);
    }
    return text.toString();
  }

  /** The text, indented and without empty lines. */
  String source(Map<Object, Code> edits) {
    StringBuilder source = new StringBuilder();
    int depth = 0;
    for (String line : text(edits).lines().filter(each -> !each.isBlank()).toList()) {
      if (line.startsWith("}")) depth--;
      source.append("  ".repeat(depth)).append(line).append('\n');
      if (line.endsWith("{")) depth++;
    }
    return source.toString();
  }
}
