package sunda;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.IdentityHashMap;
import jdk.internal.misc.Unsafe;

/**
 * The loops of a sunda::ObjectTable, and the atomic updates that JNI lacks. A parameter of type
 * long that is named for a list is its address in native memory, and {@code bytes} is the size of a
 * primitive, or 0 for a reference.
 */
final class Table {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final int ADD = 0;
  private static final int EXCHANGE = 1;
  private static final int MAX_OBJECTS = 1 << 28;

  // An array of no more elements than this is made without asking whether there is room.
  private static final int SMALL_LENGTH = 1 << 13;

  private Object[] objects = new Object[64]; // By id.
  private int size = 1;
  private boolean mayCollect = true; // Whether it may stop other threads to get memory.

  // Open addressing over the ids below `indexed`. A first identity hash is dear, and what a kernel
  // allocated is seldom looked up.
  private int[] buckets = new int[128];
  private int indexed = 1;

  private final IdentityHashMap<Class<?>, Integer> firstOfClass = new IdentityHashMap<>(4);

  /** One of Unsafe's constants, whose types differ from one JDK to the next. */
  static long constant(String name) throws ReflectiveOperationException {
    return Unsafe.class.getField(name).getLong(null);
  }

  static long offsetOf(Class<?> holder, String name) {
    return UNSAFE.objectFieldOffset(holder, name);
  }

  static long offsetOf(Field field, boolean isStatic) {
    return isStatic ? UNSAFE.staticFieldOffset(field) : UNSAFE.objectFieldOffset(field);
  }

  static long update(Object at, long offset, int bytes, int sort, long value, long expected) {
    if (bytes == 8) {
      if (sort == ADD)
        return UNSAFE.getAndAddLong(at, offset, value);
      if (sort == EXCHANGE)
        return UNSAFE.getAndSetLong(at, offset, value);
      return UNSAFE.compareAndExchangeLong(at, offset, expected, value);
    }
    if (sort == ADD)
      return UNSAFE.getAndAddInt(at, offset, (int) value);
    if (sort == EXCHANGE)
      return UNSAFE.getAndSetInt(at, offset, (int) value);
    return UNSAFE.compareAndExchangeInt(at, offset, (int) expected, (int) value);
  }

  static Object update(Object at, long offset, int sort, Object value, Object expected) {
    if (sort == EXCHANGE)
      return UNSAFE.getAndSetReference(at, offset, value);
    return UNSAFE.compareAndExchangeReference(at, offset, expected, value);
  }

  /** For one object, which may be part of a write-back: too late to refuse the launch. */
  int intern(Object object) {
    return intern(object, false);
  }

  private int intern(Object object, boolean isGathering) {
    if (object == null)
      return 0;
    if (indexed < size || 2 * size > buckets.length)
      index(isGathering);
    int at = bucketOf(object);
    if (buckets[at] == 0) {
      if (isGathering && size == objects.length)
        requireRoom(grown(size), 8);
      buckets[at] = append(object);
      indexed = size;
    }
    return buckets[at];
  }

  /** Gives two ints for each object: the id of the first of its class, and its length. */
  void describe(int first, int count, long shapes) {
    Class<?> last = null;
    int model = 0;
    for (int id = first; id < first + count; id++, shapes += 8) {
      Object object = objects[id];
      if (object.getClass() != last) {
        last = object.getClass();
        Integer known = firstOfClass.putIfAbsent(last, id);
        model = known == null ? id : known;
      }
      UNSAFE.putInt(shapes, model);
      UNSAFE.putInt(shapes + 4, last.isArray() ? Array.getLength(object) : 0);
    }
  }

  /** Takes two ints for each object: an index into {@code classes}, and its length. */
  void allocate(Class<?>[] classes, int count, long shapes) throws InstantiationException {
    for (int i = 0; i < count; i++, shapes += 8) {
      Class<?> type = classes[UNSAFE.getInt(shapes)];
      append(type.isArray() ? Array.newInstance(type.getComponentType(), UNSAFE.getInt(shapes + 4))
                            : UNSAFE.allocateInstance(type));
    }
  }

  void readField(long offset, int bytes, int count, long ids, long values) {
    for (int i = 0; i < count; i++, ids += 4, values += 8) {
      Object object = objects[UNSAFE.getInt(ids)];
      switch (bytes) {
        case 0 -> UNSAFE.putLong(values, intern(UNSAFE.getReference(object, offset), true));
        case 1 -> UNSAFE.putLong(values, UNSAFE.getByte(object, offset));
        case 2 -> UNSAFE.putLong(values, UNSAFE.getShort(object, offset));
        case 4 -> UNSAFE.putLong(values, UNSAFE.getInt(object, offset));
        default -> UNSAFE.putLong(values, UNSAFE.getLong(object, offset));
      }
    }
  }

  void writeField(long offset, int bytes, boolean adds, int count, long ids, long values) {
    UNSAFE.storeFence();
    for (int i = 0; i < count; i++, ids += 4, values += 8) {
      Object object = objects[UNSAFE.getInt(ids)];
      long value = UNSAFE.getLong(values);
      if (adds) {
        update(object, offset, bytes, ADD, value, 0);
        continue;
      }
      switch (bytes) {
        case 0 -> UNSAFE.putReference(object, offset, objects[(int) value]);
        case 1 -> UNSAFE.putByte(object, offset, (byte) value);
        case 2 -> UNSAFE.putShort(object, offset, (short) value);
        case 4 -> UNSAFE.putInt(object, offset, (int) value);
        default -> UNSAFE.putLong(object, offset, value);
      }
    }
  }

  /** A run is three ints: the array's id, the first index, and how many elements. */
  void readElements(long base, int bytes, int count, long runs, long elements) {
    for (int i = 0; i < count; i++, runs += 12) {
      Object array = objects[UNSAFE.getInt(runs)];
      int first = UNSAFE.getInt(runs + 4);
      int length = UNSAFE.getInt(runs + 8);
      if (bytes == 0) {
        Object[] references = (Object[]) array;
        for (int k = 0; k < length; k++, elements += 4) {
          UNSAFE.putInt(elements, intern(references[first + k], true));
        }
      } else {
        long offset = base + (long) first * bytes;
        UNSAFE.copyMemory(array, offset, null, elements, (long) length * bytes);
        elements += (long) length * bytes;
      }
    }
  }

  void writeElements(long base, int bytes, boolean adds, int count, long runs, long elements) {
    UNSAFE.storeFence();
    for (int i = 0; i < count; i++, runs += 12) {
      Object array = objects[UNSAFE.getInt(runs)];
      int first = UNSAFE.getInt(runs + 4);
      int length = UNSAFE.getInt(runs + 8);
      long offset = base + (long) first * bytes;
      if (bytes == 0) {
        Object[] references = (Object[]) array;
        for (int k = 0; k < length; k++, elements += 4) {
          references[first + k] = objects[UNSAFE.getInt(elements)];
        }
      } else if (adds) {
        for (int k = 0; k < length; k++, elements += bytes, offset += bytes) {
          update(array, offset, bytes, ADD, number(elements, bytes), 0);
        }
      } else {
        UNSAFE.copyMemory(null, elements, array, offset, (long) length * bytes);
        elements += (long) length * bytes;
      }
    }
  }

  /** Each place has two values: the expected one, and the new one. Stops at one that differs. */
  boolean replaceField(long offset, int bytes, int count, long ids, long values) {
    for (int i = 0; i < count; i++, ids += 4, values += 16) {
      Object object = objects[UNSAFE.getInt(ids)];
      if (!replace(object, offset, bytes, UNSAFE.getLong(values), UNSAFE.getLong(values + 8))) {
        return false;
      }
    }
    return true;
  }

  boolean replaceElements(long base, long scale, int bytes, int count, long runs, long elements) {
    int step = bytes == 8 ? 8 : 4;
    for (int i = 0; i < count; i++, runs += 12) {
      Object array = objects[UNSAFE.getInt(runs)];
      long offset = base + UNSAFE.getInt(runs + 4) * scale;
      for (int k = UNSAFE.getInt(runs + 8); k > 0; k--, offset += scale, elements += 2 * step) {
        long expected = number(elements, step);
        if (!replace(array, offset, bytes, expected, number(elements + step, step)))
          return false;
      }
    }
    return true;
  }

  private static long number(long address, int bytes) {
    return bytes == 8 ? UNSAFE.getLong(address) : UNSAFE.getInt(address);
  }

  private boolean replace(Object at, long offset, int bytes, long expected, long value) {
    if (bytes == 8)
      return UNSAFE.compareAndSetLong(at, offset, expected, value);
    if (bytes == 4)
      return UNSAFE.compareAndSetInt(at, offset, (int) expected, (int) value);
    return UNSAFE.compareAndSetReference(at, offset, objects[(int) expected], objects[(int) value]);
  }

  private static int grown(int length) {
    return length < SMALL_LENGTH ? 4 * length : 2 * length;
  }

  /**
   * An allocation that fails can end the JVM, under -XX:+ExitOnOutOfMemoryError, and an error that
   * code throws cannot.
   */
  private void requireRoom(int length, int elementBytes) {
    if (length <= SMALL_LENGTH)
      return;
    long bytes = (long) length * elementBytes;
    if (mayCollect && !hasRoomFor(bytes))
      System.gc();
    if (!hasRoomFor(bytes))
      throw new OutOfMemoryError("the Java heap is nearly full");
  }

  /** The margin is for what a collector counts as free but cannot give. */
  static boolean hasRoomFor(long bytes) {
    Runtime runtime = Runtime.getRuntime();
    long free = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    return free >= 2 * bytes + runtime.maxMemory() / 16;
  }

  private int append(Object object) {
    if (size == objects.length) {
      if (size == MAX_OBJECTS)
        throw new OutOfMemoryError("too many objects for one launch");
      objects = Arrays.copyOf(objects, grown(size));
    }
    objects[size] = object;
    return size++;
  }

  /** Where the object's id is, or would go. */
  private int bucketOf(Object object) {
    int mask = buckets.length - 1;
    int at = System.identityHashCode(object) & mask;
    while (buckets[at] != 0 && objects[buckets[at]] != object) at = (at + 1) & mask;
    return at;
  }

  /** Brings the buckets up to date, with room for one more object. */
  private void index(boolean isGathering) {
    if (2 * size > buckets.length) {
      int length = grown(2 * Integer.highestOneBit(size));
      if (isGathering)
        requireRoom(length, 4);
      buckets = new int[length];
      indexed = 1;
    }
    for (; indexed < size; indexed++) buckets[bucketOf(objects[indexed])] = indexed;
  }
}
