package sunda.engine;

import java.util.List;

/**
 * A trie from a list of classes to their {@link Site}.
 *
 * <p>Each edge is a {@link ClassValue}, which the class holds and not the trie. So nothing here
 * keeps a class alive, and a site goes when one of its classes does.
 */
final class Sites extends ClassValue<Sites> {
  private volatile Site site;

  Site siteOf(List<Class<?>> classes, Target target) {
    Sites node = this;
    for (int i = 0; i < classes.size(); i++) node = node.get(classes.get(i));
    if (node.site == null) {
      synchronized (node) {
        if (node.site == null) node.site = new Site(target);
      }
    }
    return node.site;
  }

  @Override
  protected Sites computeValue(Class<?> type) {
    return new Sites();
  }
}
