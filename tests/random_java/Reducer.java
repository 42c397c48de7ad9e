import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Shrinks a program while it still fails. An edit removes all pieces of one name, or
 * replaces a piece by one of the same type from inside it, or by the simplest of that type.
 *
 * <p>Starting the runner costs as much as dozens of programs, so edits are tried in batches, those
 * that save most first. A second batch then combines the ones that worked.
 */
final class Reducer {
  interface Judge {
    /** For each source, whether it has the fault. */
    List<Boolean> fail(List<String> sources) throws IOException, InterruptedException;
  }

  /** {@code key} is as in {@link Code#after}. */
  private record Edit(Object key, Code replacement) {}

  private static final int BATCH = 48;

  private final Code program;
  private final Judge judge;
  private final Map<Type, List<Code>> simplest = new HashMap<>();
  private Map<Object, Code> edits = new HashMap<>();

  Reducer(Code program, Judge judge) {
    this.program = program;
    this.judge = judge;
  }

  /** Returns a source in which no single edit keeps the fault. */
  String reduce() throws IOException, InterruptedException {
    for (Map<Object, Code> before = null; before != edits; ) {
      before = edits;
      Set<Edit> tried = new HashSet<>();
      for (List<Edit> batch; !(batch = nextBatch(tried)).isEmpty(); ) tryOut(batch, tried);
    }
    return program.source(edits);
  }

  private void tryOut(List<Edit> batch, Set<Edit> tried) throws IOException, InterruptedException {
    List<Boolean> works = stillFail(batch.stream().map(edit -> with(edits, edit)).toList());
    List<Map<Object, Code>> steps = new ArrayList<>();
    Map<Object, Code> combined = edits;
    for (int i = 0; i < batch.size(); i++) {
      if (!works.get(i)) {
        tried.add(batch.get(i));
      } else if (!combined.containsKey(batch.get(i).key())) {
        combined = with(combined, batch.get(i));
        steps.add(combined);
      }
    }
    if (steps.isEmpty()) return;
    // The first step is known to work.
    edits = steps.get(1 + stillFail(steps.subList(1, steps.size())).lastIndexOf(true));
  }

  private List<Boolean> stillFail(List<Map<Object, Code>> candidates)
      throws IOException, InterruptedException {
    return judge.fail(candidates.stream().map(program::source).toList());
  }

  private static Map<Object, Code> with(Map<Object, Code> edits, Edit edit) {
    Map<Object, Code> more = new HashMap<>(edits);
    more.put(edit.key(), edit.replacement());
    return more;
  }

  private List<Edit> nextBatch(Set<Edit> tried) {
    Map<Edit, Integer> savings = new LinkedHashMap<>();
    collect(program, tried, savings);
    return savings.keySet().stream().sorted(Comparator.comparing(savings::get).reversed())
        .limit(BATCH).toList();
  }

  private void collect(Code original, Set<Edit> tried, Map<Edit, Integer> savings) {
    Code piece = original.after(edits);
    int length = piece.text(edits).length();
    if (length == 0) return;
    for (Edit edit : editsOf(piece)) {
      int saving = length - edit.replacement().text(edits).length();
      if (saving > 0 && !tried.contains(edit)) savings.merge(edit, saving, Integer::sum);
    }
    for (Code child : piece.children()) collect(child, tried, savings);
  }

  private List<Edit> editsOf(Code piece) {
    if (piece.name != null) {
      Edit removal = new Edit(piece.name, Code.NOTHING);
      String rest = program.text(with(edits, removal));
      boolean isUsed = Pattern.compile("\\b" + piece.name + "\\b").matcher(rest).find();
      return isUsed ? List.of() : List.of(removal);
    }
    if (piece.type == null) return List.of();
    List<Code> replacements =
        new ArrayList<>(simplest.computeIfAbsent(piece.type, Reducer::simplest));
    collectInner(piece, piece.type, replacements);
    return replacements.stream().map(each -> new Edit(piece, each)).toList();
  }

  private void collectInner(Code piece, Type type, List<Code> found) {
    for (Code original : piece.children()) {
      Code child = original.after(edits);
      if (type.equals(child.type)) {
        found.add(child);
      } else {
        collectInner(child, type, found);
      }
    }
  }

  private static List<Code> simplest(Type type) {
    if (type.equals(Type.STATEMENTS)) return List.of(Code.NOTHING);
    if (type.equals(Type.BOOLEAN)) return List.of(Code.of("true"), Code.of("false"));
    if (type.equals(Type.INT)) return List.of(Code.of("0"), Code.of("1"), Code.of("i"));
    return List.of(Code.of(type.isNumber() ? "((#) 1)" : "((#) null)", type));
  }
}
