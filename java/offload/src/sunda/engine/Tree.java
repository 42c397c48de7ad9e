package sunda.engine;

import java.util.concurrent.CountedCompleter;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Divides items among the caller's fork-join pool just as a parallel stream does. The leaves are
 * the same, so a reduction is grouped the same, and an item that blocks holds up no more.
 */
abstract class Tree {
  private final long leafSize;
  private final AtomicInteger unfinishedLeaves = new AtomicInteger(1);

  Tree(long items, int leafTarget) {
    leafSize = Math.max(items / leafTarget, 1);
  }

  abstract long split(long begin, long end);

  /** Neither this nor {@link #join} throws. */
  abstract Part runLeaf(long begin, long end);

  /** {@code middle} is where {@code right} begins. */
  abstract Part join(Part left, Part right, long middle);

  /** Those that are running or waiting, as far as the tree has been divided. */
  final int unfinishedLeaves() {
    return unfinishedLeaves.get();
  }

  final Part runInPool(long begin, long end) {
    Node root = new Node(null, begin, end);
    root.invoke();
    return root.part;
  }

  final Part runOnThisThread(long begin, long end) {
    if (end - begin <= leafSize)
      return runLeaf(begin, end);
    long middle = split(begin, end);
    return join(runOnThisThread(begin, middle), runOnThisThread(middle, end), middle);
  }

  @SuppressWarnings("serial")
  private final class Node extends CountedCompleter<Void> {
    private final long begin;
    private final long end;
    private Node left;
    private Node right;
    private Part part;

    Node(Node parent, long begin, long end) {
      super(parent);
      this.begin = begin;
      this.end = end;
    }

    @Override
    public void compute() {
      Node node = this;
      for (boolean goesLeft = false; node.end - node.begin > leafSize; goesLeft = !goesLeft) {
        long middle = split(node.begin, node.end);
        node.left = new Node(node, node.begin, middle);
        node.right = new Node(node, middle, node.end);
        node.setPendingCount(1);
        unfinishedLeaves.incrementAndGet();
        (goesLeft ? node.right : node.left).fork();
        node = goesLeft ? node.left : node.right;
      }
      node.part = runLeaf(node.begin, node.end);
      unfinishedLeaves.decrementAndGet();
      node.tryComplete();
    }

    @Override
    public void onCompletion(CountedCompleter<?> caller) {
      if (left == null)
        return;
      part = Tree.this.join(left.part, right.part, right.begin);
      left = right = null;
    }
  }
}
