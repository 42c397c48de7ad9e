/** Bytecode that the JVM accepts and javac never writes. */
final class BytecodeTest extends Suite {
  private static final String IRREDUCIBLE =
      Assembler.define("Irreducible", "([II)V", """
          03 3d  1b 3e                 # sum = 0; n = i
          1b 04 7e 9a >second          # if ((i & 1) != 0) goto second
          first:   1c 06 68 3d         # sum *= 3
                   1d 06 70 99 >third  # if (n % 3 == 0) goto third
          second:  1c 1d 60 3d         # sum += n
          third:   84 03 ff            # n--
                   1d 08 70 04 9f >second  # if (n % 5 == 1) goto second
                   1d 9d >first        # if (n > 0) goto first
          2a 1b 1c 4f b1               # out[i] = sum
          """);

  void testIrreducibleLoops() {
    launch(IRREDUCIBLE, 45).with(new int[45]);
  }

  private static final String SHUFFLES =
      Assembler.define("Shuffles", "(IIJ)J", """
          00 1a 1b 5f 64          # nop, swap: b - a
          1a 5a 64 68             # dup_x1
          1b 1a 5b 64 68 64       # dup_x2
          1b 5c 64 68 64          # dup2
          1a 1b 5d 64 68 64 68    # dup2_x1
          1a 1b 1a 5e 64 68 64 68 64  # dup2_x2 of ints
          20 5d 58 85 65          # dup2_x1 of a long, pop2
          20 5e 65 69             # dup2_x2 of longs
          1a 5b 57 88 64          # dup_x2 under a long, pop
          1a 1b 58                # pop2 of ints
          c4 36 01 2c  c4 84 01 2c 80 00  c4 15 01 2c  # wide store, iinc and load of local 300
          c8 >>end  00            # goto_w
          end: 85 ad
          """);

  void testStackShufflesAndWideForms() {
    call(SHUFFLES, 3, 1000, 0x123456789L);
    call(SHUFFLES, -77, 5, -9L);
  }

  /** Takes a value through each local by the short form one way and the long form the other. */
  private static String shortForms(int type) {
    StringBuilder code = new StringBuilder(String.format("%02x 00", 0x15 + type));
    for (int slot = 3; slot >= 0; slot--) {
      int form = 4 * type + slot;
      code.append(String.format(" %02x %02x %02x", 0x3b + form, 0x15 + type, slot));
      code.append(String.format(" %02x", 0x74 + type)); // Negate.
      code.append(String.format(" %02x %02x %02x", 0x36 + type, slot, 0x1a + form));
    }
    code.append(String.format(" %02x %02x", 0x74 + type, 0xac + type));
    char letter = "IJFD".charAt(type);
    return Assembler.define("ShortForms" + letter, "(" + letter + ")" + letter, code.toString());
  }

  private static final String[] SHORT_FORMS = {
    shortForms(0), shortForms(1), shortForms(2), shortForms(3)
  };

  void testShortFormsOfLocals() {
    Object[] values = {5, 6L, 7f, 8d};
    for (int type = 0; type < 4; type++) call(SHORT_FORMS[type], values[type]);
  }

  private static final String WIDE_CONSTANT = // ifnonnull, ldc_w
      Assembler.define("WideConstant", "([I)Ljava/lang/Object;", "2a c7 >a  13 Data b0  a: 2a b0");

  void testWideConstant() {
    call(WIDE_CONSTANT, new int[1]);
    call(WIDE_CONSTANT, (Object) null);
  }

  private static final String COMPARES =
      Assembler.define("Compares", "([D[D[II)V", """
          2a 1d 31 39 04  2b 1d 31 39 06  2c 1d
          18 04 18 06 97  06 68                 # dcmpl
          18 04 18 06 98  60 06 68              # dcmpg
          18 04 90 18 06 90 95  60 06 68        # fcmpl
          18 04 90 18 06 90 96  60 06 68        # fcmpg
          18 04 8f 18 06 8f 94  60  36 08       # lcmp
          18 04 18 06 97 9c >a  84 08 40  a:    # The pairs that javac does not use: dcmpl, ifge
          18 04 18 06 98 9e >b  84 08 c0  84 08 c0  b:  # dcmpg, ifle
          15 08 4f b1
          """);

  void testComparisonsAsValues() {
    int n = Data.pairCount(Data.DOUBLES);
    launch(COMPARES, n).with(Data.left(Data.DOUBLES), Data.right(Data.DOUBLES), new int[n]);
  }

  private static final String NARROWS;

  static {
    for (String type : new String[] {"Z", "B", "C", "S"}) {
      Assembler.define("Returns" + type, "(I)" + type, "1a ac");
    }
    NARROWS =
        Assembler.define("Narrows", "([I[ZI)V", """
            2a 1c 2e 3e  2b 1c 1d 54  # x = values[i]; flags[i] = x
            2a 1c  1d b8 ReturnsZ.run:(I)Z  1d b8 ReturnsB.run:(I)B 60
            1d b8 ReturnsC.run:(I)C 60  1d b8 ReturnsS.run:(I)S 60
            2b 1c 33 60  4f b1
            """);
  }

  void testNarrowResultsAndBooleanStores() {
    launch(NARROWS, 25).with(Data.INTS, new boolean[25]);
  }

  private static final String UNDECLARED_BOOLEANS =
      Assembler.define("UndeclaredBooleans", "([[Z[ZI)V", """
          01 4e  1c 99 >a  2b 4e  a:  # flags = x == 0 ? null : given
          2d 03 1c 54                 # flags[0] = x
          1c 10 06 a0 >b              # if (x == 6)
          2a 03 32 03 1c 54  b: b1    #   rows[0][0] = x
          """);

  void testBooleanStoresThroughOtherPaths() {
    call(UNDECLARED_BOOLEANS, new boolean[1][1], new boolean[1], 2);
    call(UNDECLARED_BOOLEANS, new boolean[1][1], new boolean[1], 6);
  }

  private static final String EITHER_ARRAY =
      Assembler.define("EitherArray", "(Ljava/lang/Object;I)V", """
          2a c1 [B 99 >a  2a c0 [B 03 1b 54 b1  # if (array instanceof byte[]) bytes[0] = x
          a: 2a c0 [Z 03 1b 54 b1               # else flags[0] = x
          """);

  void testStoreToEitherKindOfArray() {
    call(EITHER_ARRAY, new byte[1], 6);
    call(EITHER_ARRAY, new boolean[] {true}, 6);
  }

  private static final String UNLINKED =
      Assembler.define("Unlinked", "(I)I", """
          1a 04 a0 >a  b8 Absent.method:()I ac
          a: 1a 05 a0 >b  b2 Data.absent:I ac
          b: 1a 06 a0 >c  bb Absent 57
          c: 01 c1 Absent  1a 60 ac  # Null is tested without the class.
          """);

  void testReferencesThatDoNotLink() {
    call(UNLINKED, 0);
    for (int n = 1; n <= 3; n++) call(UNLINKED, n).throwing();
  }

  private static final String NAMELESS =
      Assembler.define("Nameless", "(J[II)I", "1d 99 >a  01 4d  2c be ac  a: 2c 03 2e ac");

  void testNullMessagesWithoutLocalNames() {
    call(NAMELESS, 0L, null, 0).throwing();
    call(NAMELESS, 0L, null, 1).throwing();
  }
}
