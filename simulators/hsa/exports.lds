{
  global:
    hsa_*;
    sunda_hsa_sim_inspect;
  local:
    *;
};
