il_ps_2_0
; One step of gravity. i0 has each body's position and mass, and i1 its velocity.
; cb0[0] is the width and the height of both, and the step's length.
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(1)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_output_generic o0
dcl_output_generic o1

sample_resource(0)_sampler(0) r0, v0.xy
sample_resource(1)_sampler(0) r1, v0.xy
mov r2, r2.0000                      ; the acceleration
mov r3, r3.0000                      ; the other body's column and row
whileloop
  breakc_relop(ge) r3.y, cb0[0].y
  mov r3.x, r3.0
  whileloop
    breakc_relop(ge) r3.x, cb0[0].x
    sample_resource(0)_sampler(0) r4, r3.xy
    sub r5.xyz, r4, r0
    dp3 r6, r5, r5
    sqrt_vec r7, r6
    mul r6, r6, r7
    div_zeroop(zero) r6, r4.w, r6    ; a body does not pull itself
    mad r2.xyz, r5, r6, r2
    add r3.x, r3.x, r3.1
  endloop
  add r3.y, r3.y, r3.1
endloop
mad r1.xyz, r2, cb0[0].z, r1
mad r0.xyz, r1, cb0[0].z, r0
mov o0, r0
mov o1, r1
end
