/** As Operations, for what goes wrong because Library has changed since this was compiled. */
final class Linkage {
  private Linkage() {}

  static final class Unfinished
      extends Library.Middle implements Library.Sized, Library.Left, Library.Right {}

  static int throwsNoSuchMethod() {
    return Library.removed();
  }

  static int throwsNoSuchField() {
    return Library.removedField;
  }

  static int throwsIncompatibleChange() {
    return Library.nowInstance();
  }

  static int throwsIllegalAccess() {
    return Library.nowPrivate();
  }

  static int throwsIllegalFieldAccess() {
    return Library.hidden;
  }

  static int throwsFieldIsNotStatic() {
    return Library.nowInstanceField;
  }

  static int throwsMethodIsStatic() {
    return new Library.Plain().nowStatic();
  }

  static Object throwsInstantiation() {
    return new Library.NowAbstract();
  }

  static int throwsClassIsInterface() {
    return Library.NowInterface.count();
  }

  static int throwsReceiverIsInterface() {
    Library.NowInterface none = null;
    return none.size();
  }

  static int throwsInterfaceNotImplemented() {
    Library.Sized sized = new Library.Unrelated();
    return sized.size(1, null);
  }

  static int throwsAbstractInterfaceMethod() {
    Library.Sized sized = new Unfinished();
    return sized.added(1, null);
  }

  static Object throwsAbstractMethod() {
    Library.Base base = new Unfinished();
    return base.added();
  }

  static Object throwsReabstractedMethod() {
    Library.Base base = new Unfinished();
    return base.reabstracted();
  }

  static int throwsImplementationNotPublic() {
    Library.Sized sized = new Unfinished();
    return sized.hidden();
  }

  static int throwsConflictingDefaults() {
    Library.Left left = new Unfinished();
    return left.side();
  }
}
