package sunda.engine;

/**
 * What a trial compilation shows of a kernel. None of it depends on timing.
 *
 * @param usesTranscendentals its last bits may differ from the JVM's
 * @param stopsAtInitializer it reaches a class that is not initialized, and what follows is unknown
 * @param walksObjects it may read or fill an object for every few items, and each must be copied
 * @param allocates escape analysis left it some allocation
 * @param hasLoop it has a loop or recursion
 * @param operations a rough count for one item, which takes a loop to run 32 times
 */
record Survey(
    boolean usesTranscendentals,
    boolean stopsAtInitializer,
    boolean walksObjects,
    boolean allocates,
    boolean hasLoop,
    long operations) {
  static final Survey NOTHING = new Survey(false, false, false, false, false, 0);
}
