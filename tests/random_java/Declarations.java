import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The types, fields and methods of one program. */
final class Declarations {
  /** Those that a variable may have. */
  final List<Type> types = new ArrayList<>();

  final List<Variable> statics = new ArrayList<>();
  final List<Method> methods = new ArrayList<>();

  /** Constructors, and the static methods that return a lambda. */
  final List<Method> makers = new ArrayList<>();

  /** The only abstract method of each interface that a lambda may implement. */
  final Map<Type, Method> functions = new LinkedHashMap<>();

  private final Map<String, List<Variable>> fields = new HashMap<>();

  /** With those that it inherits. */
  List<Variable> fieldsOf(Type type) {
    return fields.computeIfAbsent(type.name(), name -> new ArrayList<>());
  }

  List<Type> typesWhere(Predicate<Type> test) {
    return types.stream().filter(test).toList();
  }

  /** Those that a value of the type may be tested for, and cast to. */
  List<Type> subtypesOf(Type type) {
    if (type.equals(Type.OBJECT)) {
      return typesWhere(each -> each.fits(type) && !each.equals(type)).stream()
          .map(Type::view).toList();
    }
    return types.stream().flatMap(each -> Stream.of(each, each.view()))
        .filter(each -> type.equals(each.parent())).toList();
  }

  List<Method> makersOf(Type type) {
    return makers.stream().filter(maker -> maker.result().fits(type)).toList();
  }
}
