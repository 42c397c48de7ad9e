{
  global:
    cu*;
    sunda_cuda_sim_*;
  local:
    *;
};
