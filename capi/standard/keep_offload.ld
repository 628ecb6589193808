/* Nothing refers to GCC's tables of OpenACC and OpenMP kernels, so --gc-sections would drop them. */
SECTIONS {
  .gnu.offload_funcs : { KEEP(*(.gnu.offload_funcs)) }
  .gnu.offload_vars : { KEEP(*(.gnu.offload_vars)) }
  .gnu.offload_ind_funcs : { KEEP(*(.gnu.offload_ind_funcs)) }
} INSERT AFTER .data;
