{
  global: JNI_OnLoad;
  local: *;
};
