// The names that each target language has taken, as patterns for `is_among`.
#pragma once

#include <string_view>

namespace weft::detail::codegen::reserved {
inline constexpr std::string_view c_keywords =
    "asm auto break case char const continue default do double else enum extern float for goto if inline int long "
    "register restrict return short signed sizeof static struct switch typedef typeof union unsigned void volatile "
    "while ";

/// The last four are the PTX assembler's, which NVIDIA's OpenCL uses too. A kernel named `A7` crashes NVRTC 13.0.
inline constexpr std::string_view everywhere =
    "weft_* main defined bool true false char# uchar# short# ushort# int# uint# long# ulong# float# double# *_t abs "
    "all any max min printf select isfinite isgreater isgreaterequal isless islessequal islessgreater isnormal "
    "isunordered signbit NULL NAN INFINITY MAXFLOAT HUGE_VAL* M_* FP_* FLT_* DBL_* CHAR_BIT *_MAX *_MIN WARP_SZ A7 "
    "function_name inlined_at ";

/// In CUDA and OpenCL C, and in part in GLSL. The C library also has each for every float type, as `sinf` and `sinf64`.
inline constexpr std::string_view math =
    "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos cosh cospi erf erfc "
    "exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb isinf isnan ldexp lgamma log log10 "
    "log1p log2 logb modf nan nextafter pow pown powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi "
    "sqrt tan tanh tanpi tgamma trunc ";

/// OpenCL C up to 3.0, with the extensions and the macros of Clang and PoCL.
inline constexpr std::string_view opencl =
    "kernel global local constant private generic uniform pipe read_only write_only read_write vec_step complex "
    "imaginary half# quad# bool# ulonglong# float#x# double#x# kernel_exec abs_diff add_sat barrier bit_reverse "
    "bitfield_* bitselect clamp clz cross ctz degrees distance dot dot_4x8* dot_acc_sat* fast_distance fast_length "
    "fast_normalize fract hadd isequal isnotequal isordered length lgamma_r mad mad24 mad_hi mad_sat maxmag minmag "
    "mix mul24 mul_hi normalize popcount prefetch radians rhadd rotate shuffle shuffle2 sign smoothstep step sub_sat "
    "upsample mem_fence read_mem_fence write_mem_fence memory_order* memory_scope* async_work_group_* "
    "wait_group_events work_group_* sub_group_* atom_* atomic_add atomic_sub atomic_inc atomic_dec atomic_min "
    "atomic_max atomic_and atomic_or atomic_xor atomic_*xchg atomic_init atomic_load* atomic_store* atomic_*exchange* "
    "atomic_fetch_* atomic_flag* atomic_work_item_fence atomic_bool atomic_int atomic_uint atomic_long atomic_ulong "
    "atomic_half atomic_float atomic_double clock_read_* vload# vstore# vload_half* vloada_half* vstore_half* "
    "vstorea_half* native_* half_cos half_divide half_exp# half_log# half_powr half_recip half_rsqrt half_sin "
    "half_sqrt half_tan as_* convert_char* convert_uchar* convert_short* convert_ushort* convert_int# convert_int#_* "
    "convert_uint* convert_long* convert_ulong* convert_half* convert_float* convert_double* get_work_dim "
    "get_global_* get_local_* get_group_id get_num_groups get_enqueued_* get_*sub_group* get_image_* get_pipe_* "
    "get_kernel_* get_fence get_default_queue to_global to_local to_private read_image* write_image* *_pipe "
    "enqueue_kernel enqueue_marker ndrange_#D retain_event release_event is_valid_event is_valid_reserve_id "
    "create_user_event set_user_event_status capture_event_profiling_info cl_* cles_* clk_* amd_* arm_* intel_* "
    "pocl_* error_undefined_type_* CL_* CLK_* ATOMIC_* HALF_* MAX_WORK_DIM CLANG_* LLVM_* POCL_* SPIR_* IMG_* INTTYPE ";

/// GLSL 4.60 with glslang's extensions, and what a generated shader declares.
inline constexpr std::string_view vulkan =
    "shared# shared#_length "
    "at_* record#_* arguments trips WEFT_* VULKAN gl_* GL_* spirv_* active attribute buffer cast centroid class "
    "coherent common demote devicecoherent discard external filter fixed flat half highp in inout input interface "
    "invariant layout lowp mediump namespace noinline nonprivate noperspective out output partition patch precise "
    "precision public queuefamilycoherent readonly resource sample shadercallcoherent shared smooth subgroup* "
    "subroutine superp template this uniform using varying workgroupcoherent writeonly atomic_uint *vec2 *vec3 *vec4 "
    "*mat2 *mat3 *mat4 *mat#x2 *mat#x3 *mat#x4 sampler sampler^* *sampler#D* *samplerCube* *samplerBuffer *image#D* "
    "*imageCube* *imageBuffer *texture#D* *textureCube* *textureBuffer *subpassInput* *EXT *NV *KHR *ARB *AMD *INTEL "
    "*OES radians degrees inversesqrt sign roundEven fract mod clamp mix step smoothstep *BitsTo^* length distance "
    "dot cross normalize ftransform faceforward reflect refract matrixCompMult outerProduct transpose determinant "
    "inverse lessThan* greaterThan* equal notEqual not uaddCarry usubBorrow umulExtended imulExtended bitfield^* "
    "bitCount findLSB findMSB pack^* unpack^* pack# unpack# texture texture^* texel^* image^* sparse^* shadow#D* "
    "atomic^* barrier controlBarrier memoryBarrier* groupMemoryBarrier dFd* fwidth* interpolateAt* noise# min3 max3 "
    "mid3 anyInvocation allInvocations* absoluteDifference addSaturate subtractSaturate average averageRounded "
    "multiply32x16 countLeadingZeros countTrailingZeros ";

/// Metal's keywords, what `metal_stdlib` declares, and what a generated kernel does.
inline constexpr std::string_view metal =
    "arguments arguments_of_* metal kernel vertex fragment device constant thread threadgroup threadgroup_* coherent "
    "ray_data object_data visible stitchable precise fast raytracing half# bfloat# bool# half#x# float#x# packed_* vec "
    "matrix array array_ref sampler access coord filter address texture#d* texturecube* texture_buffer depth#d* "
    "depthcube* imageblock mesh uniform make_uniform atomic atomic_bool atomic_int atomic_uint atomic_ulong "
    "atomic_float "
    "atomic_*_explicit atomic_thread_fence memory_order* mem_flags thread_scope* simd_* simdgroup_* quad_* as_type "
    "numeric_limits absdiff addsat subsat madsat clz ctz extract_bits insert_bits reverse_bits hadd rhadd mad24 madhi "
    "mul24 mulhi popcount rotate clamp mix saturate sign smoothstep step divide fract *max3 *min3 *median3 cross dot "
    "distance distance_squared length length_squared normalize faceforward reflect refract determinant transpose "
    "isordered pack_* unpack_* dfdx dfdy fwidth discard_fragment assert METAL_* HALF_* MAXHALF ";

inline constexpr std::string_view cpp_keywords =
    "alignas alignof and and_eq bitand bitor catch class compl concept const_cast consteval constexpr constinit "
    "co_await co_return co_yield decltype delete dynamic_cast explicit export friend mutable namespace new noexcept "
    "not not_eq nullptr operator or or_eq private protected public reinterpret_cast requires static_assert "
    "static_cast template this thread_local throw try typeid typename using virtual xor xor_eq ";

/// CUDA's own names, and the macros that nvcc's headers bring.
inline constexpr std::string_view cuda =
    "std threadIdx blockIdx "
    "blockDim gridDim warpSize dim3 longlong# ulonglong# *4_16a *4_32a clock64 ballot syncthreads_* atomic^* umin "
    "umax llmin llmax ullmin ullmax lerp double2* float2double *int2double *ll2double dadd dmul dsub make_char# "
    "make_uchar# make_short# make_ushort# make_int# make_uint# make_long# make_ulong# make_longlong# make_ulonglong# "
    "make_float# make_double# make_cuda* tex#D* texCubemap* surf#D* surfCubemap* cuda cuda^* CUDA* CU_* CU*_st CUuuid "
    "cudalibrary* NV_* libraryPropertyType *_VERSION PATCH_LEVEL linux unix assert assert_perror errno offsetof va_* "
    "stdin stdout stderr math_errhandling fpclassify iscanonical iseqsig issignaling issubnormal iszero htobe# htole# "
    "be#toh le#toh FILE EOF BUFSIZ NFDBITS NZERO SNAN* *_BIT *_WIDTH *_ENDIAN BYTE_ORDER ADJ_* CLOCK_* CLOCKS_PER_SEC "
    "EXIT_* FD_* L_* MATH_* MAX_CANON MAX_INPUT MOD_* NL_* PIPE_BUF PTHREAD_* P_tmpdir RENAME_* SEEK_* STA_* TIME_UTC "
    "TIMER_* WCONTINUED WEXIT* WIF* WNOHANG WNOWAIT WSTOP* WTERMSIG WUNTRACED ";

/// Only in CUDA or the C library, for every float type.
inline constexpr std::string_view cuda_math =
    "canonicalize cyl_bessel_i# drem erfcinv erfcx erfinv fdivide finite fmaximum fmaximum_mag fmaximum_num "
    "fmaximum_mag_num fmaxmag fminimum fminimum_mag fminimum_num fminimum_mag_num fminmag fromfp fromfpx ufromfp "
    "ufromfpx gamma getpayload setpayload setpayloadsig j0 j1 jn y0 y1 yn llogb llrint llround lrint lround nearbyint "
    "nextdown nexttoward nextup norm norm3d norm4d normcdf normcdfinv rcbrt rhypot rnorm rnorm3d rnorm4d sincospi "
    "roundeven scalb scalbln scalbn significand totalorder totalordermag f#add f#sub f#mul f#div f#fma f#sqrt f#xadd "
    "f#xsub f#xmul f#xdiv f#xfma f#xsqrt dadd dsub dmul ddiv dfma dsqrt ";

/// What nvcc's headers declare, and what the CUDA Runtime calls: a kernel's stub on the host would take the place of
/// that function for the whole program.
inline constexpr std::string_view c_library =
    "a64l l64a abort aligned_alloc alloca arc4random* asctime at_quick_exit atexit atof atoi atol atoll basename bcmp "
    "bcopy bsearch bzero calloc canonicalize_file_name clearenv clock clock_* ctime daylight difftime div dysize ecvt "
    "fcvt gcvt qecvt qfcvt qgcvt exit explicit_bzero fd_mask fd_set ffs ffsl ffsll free getdate getdate_err getenv "
    "getloadavg getpt getsubopt gmtime grantpt index rindex initstate setstate isalnum isalpha isascii isblank "
    "iscntrl isctype isdigit isgraph islower isprint ispunct isspace isupper isxdigit itimerspec labs llabs ldiv "
    "lldiv lcong48 seed48 *rand48 drand48_data localtime malloc mblen mbstowcs mbtowc wcstombs wctomb memccpy memchr "
    "memcmp memcpy memfrob memmem memmove mempcpy memrchr memset rawmemchr mkdtemp mkostemp* mkstemp* mktemp mktime "
    "nanosleep on_exit posix_* pselect pthread_* ptsname putenv qsort quick_exit rand random random_data srand "
    "srandom realloc reallocarray realpath rpmatch secure_getenv setenv unsetenv sigabbrev_np sigdescr_np sigevent "
    "signgam stpcpy stpncpy strcase* strcat strchr* strcmp strcoll strcpy strcspn strdup* strerror* strfrom* strfry "
    "strftime strlen strn* strpbrk strptime strrchr strsep strsignal strspn strstr strto* strverscmp strxfrm system "
    "time timegm timelocal timer_* timespec* timeval timex timezone tm tzname tzset toascii tolower toupper u_char "
    "u_int u_long u_short unlockpt valloc bind chmod close closedir connect dlclose dlerror dlmopen dlopen dlsym "
    "dlvsym fchmod fclose fcntl fdopen feof ferror fflush fgetc fgets fileno fputc fputs fread fseek ftell ftruncate "
    "fwrite get_nprocs getc getchar getcwd getegid geteuid gethostname getpid gettimeofday getuid gnu_* ioctl kill "
    "listen lseek clearerr ctermid cuserid fcloseall fgetpos# fsetpos# f*lockfile fmemopen fopen# fopencookie "
    "freopen# fseeko# ftello# getdelim getline getw open_memstream pclose popen putw renameat# setbuf setbuffer "
    "setlinebuf setvbuf tempnam tmpfile# tmpnam ungetc madvise mkdir mkfifo mmap mprotect munmap nftw open opendir "
    "perror pipe poll putc putchar puts read readdir recvmsg remove rename rewind rmdir sched_* sem_* sendmsg "
    "setsockopt shm_* shmat shmctl shmdt shmget socket socketpair syscall sysconf sysinfo uname unlink usleep write "
    "*printf *scanf ";
}  // namespace weft::detail::codegen::reserved
