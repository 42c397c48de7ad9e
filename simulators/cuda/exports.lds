{
  global:
    cu*;
    sunda_cuda_sim_inspect;
  local:
    *;
};
