package sunda;

import java.util.ArrayList;
import java.util.List;

/** Keeps objects alive for just as long as a class is, even those that refer to it. */
final class Keeper extends ClassValue<List<Object>> {
  private static final Keeper KEPT = new Keeper();

  private Keeper() {}

  static synchronized void keep(Class<?> holder, Object object) {
    KEPT.get(holder).add(object);
  }

  @Override
  protected List<Object> computeValue(Class<?> holder) {
    return new ArrayList<>();
  }
}
