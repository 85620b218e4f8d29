// Written by tests/ir/fit_polynomials.py; change that, and run it. Polynomials start at their constant term. An
// error is that of the fit, for f32 and for f64, relative to the value of the math function that it serves.
#pragma once

#include <weft/ir/math/polynomial.hpp>

namespace weft::detail::ir::math::fit {
/// log(2).
inline constexpr number ln2{0x1.62e43p-1, 0x1.62e42fefa39efp-1};

/// 1 / log(2).
inline constexpr number inverse_ln2{0x1.715476p0, 0x1.71547652b82fep0};

/// log(2) as a sum, whose first term times any exponent is exact.
inline constexpr series<2, 2> ln2_parts{{0x1.62e4p-1, 0x1.7f7d1cp-20}, {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45}};

/// exp(r / 2), for |r| <= log(2). Error: 3.2e-09, 3.8e-18.
inline constexpr series<7, 12> exp_root{
    {0x1p0, 0x1p-1, 0x1.fffffcp-4, 0x1.55549p-6, 0x1.55589ep-9, 0x1.123ac8p-12, 0x1.6a628ep-16},
    {0x1p0, 0x1p-1, 0x1.000000000000ap-3, 0x1.55555555554ffp-6, 0x1.5555555550683p-9, 0x1.1111111126701p-12,
     0x1.6c16c1848a75ap-16, 0x1.a01a01317db71p-20, 0x1.a019991defd5fp-24, 0x1.71df1513228ep-28, 0x1.28ae4135ee7f4p-32,
     0x1.ad99affc5f53cp-37}};

/// 2 exp(r), for |r| <= log(2) / 2. Error: 9.2e-08, 1.5e-14.
inline constexpr series<6, 10> exp_twice{
    {0x1p1, 0x1.fffff6p0, 0x1.fffdc2p-1, 0x1.555a7ap-2, 0x1.573b96p-4, 0x1.0fa436p-6},
    {0x1p1, 0x1.ffffffffffceap0, 0x1.ffffffffeeb8ep-1, 0x1.55555555b51e8p-2, 0x1.5555558160503p-4, 0x1.1111105cd46a3p-6,
     0x1.6c1636381f391p-9, 0x1.a01bcdf7b7733p-12, 0x1.a174111b063d9p-15, 0x1.70c88e5468d43p-18}};

/// (exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2. Error: 3.2e-09, 3.8e-18.
inline constexpr series<5, 10> exp_tail{
    {0x1.fffffcp-2, 0x1.55549p-3, 0x1.55589ep-5, 0x1.123ac8p-7, 0x1.6a628ep-10},
    {0x1.000000000000ap-1, 0x1.55555555554ffp-3, 0x1.5555555550683p-5, 0x1.1111111126701p-7, 0x1.6c16c1848a75ap-10,
     0x1.a01a01317db71p-13, 0x1.a019991defd5fp-16, 0x1.71df1513228ep-19, 0x1.28ae4135ee7f4p-22, 0x1.ad99affc5f53cp-26}};

/// sqrt(1/2): a logarithm's argument is reduced to between this and twice this.
inline constexpr number root_half{0x1.6a09e6p-1, 0x1.6a09e667f3bcdp-1};

/// log(1 + f / 4) / f. Error: 3.0e-08.
inline constexpr double log_quarter_f32[] = {0x1p-2,          -0x1.fffffap-6,  0x1.5556f4p-8,
                                             -0x1.0004b2p-10, 0x1.98d2bap-13,  -0x1.53599cp-15,
                                             0x1.3181eap-17,  -0x1.251982p-19, 0x1.6608cep-22};

/// log(1 + f) / f. Error: 1.3e-06.
inline constexpr double log_ratio_f32[] = {0x1p0,         -0x1.00011cp-1, 0x1.553054p-2, -0x1.fe5816p-3,
                                           0x1.a2cd2ep-3, -0x1.7ca908p-3, 0x1.e96312p-4};

/// (2 atanh(s) - 2 s) / s^3, in s^2. Error: 1.2e-18.
inline constexpr double atanh_tail_f64[] = {0x1.5555555555592p-1, 0x1.999999997ff77p-2, 0x1.24924941d965cp-2,
                                            0x1.c71c521c03a45p-3, 0x1.74663b33dda5dp-3, 0x1.39a2175811adep-3,
                                            0x1.2f01dae6eee76p-3};

/// The same, shorter. Error: 2.9e-14.
inline constexpr double atanh_short_tail_f64[] = {0x1.555555561d6ecp-1, 0x1.999996ab7954cp-2, 0x1.249411098bde3p-2,
                                                  0x1.c62b5ea1a9947p-3, 0x1.91116cf7d0ac1p-3};

/// The same, longer. Error: 3.1e-11, 9.1e-21.
inline constexpr series<4, 8> atanh_long_tail{
    {0x1.555554p-1, 0x1.999c3ap-2, 0x1.23cc6ep-2, 0x1.f2834ap-3},
    {0x1.5555555555555p-1, 0x1.9999999999d13p-2, 0x1.2492492439585p-2, 0x1.c71c724b89d72p-3, 0x1.745ce1c1c80ffp-3,
     0x1.3b20251615f99p-3, 0x1.0f6742db5be37p-3, 0x1.0f0d855d4d59dp-3}};

/// 1 / pi.
inline constexpr number inverse_pi{0x1.45f306p-2, 0x1.45f306dc9c883p-2};

/// pi as a sum of positive terms, so that taking none of it from -0 leaves -0.
inline constexpr series<3, 3> pi_parts{{0x1.921fb4p1, 0x1.4442dp-23, 0x1.846988p-47},
                                       {0x1.921fb54442d18p1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e08p-106}};

/// The same, with a first term so short that its multiples are exact.
inline constexpr series<2, 2> pi_short_parts{{0x1.92p1, 0x1.fb5444p-11}, {0x1.921fb5p1, 0x1.110b4611a6263p-25}};

/// The leading binary digits of pi.
inline constexpr bits pi_digits = 0xc90fdaa22168c235;

/// The binary digits of 1 / pi, from the point on.
inline constexpr bits inverse_pi_digits[] = {
    0x517cc1b727220a94, 0xfe13abe8fa9a6ee0, 0x6db14acc9e21c820, 0xff28b1d5ef5de2b0, 0xdb92371d2126e970,
    0x0324977504e8c90e, 0x7f0ef58e5894d39f, 0x74411afa975da242, 0x74ce38135a2fbf20, 0x9cc8eb1cc1a99cfa,
    0x4e422fc5defc941d, 0x8ffc4bffef02cc07, 0xf79788c5ad05368f, 0xb69b3f6793e584db, 0xa7a31fb34f2ff516,
    0xba93dd63f5f2f8bd, 0x9e839cfbc5294975, 0x35fdafd88fc6ae84, 0x2b0198237e3db5d5};

/// (sin(r) - r) / r^3, in r^2, for |r| <= pi / 2. Error: 1.1e-08, 3.0e-19.
inline constexpr series<4, 8> sin_tail{
    {-0x1.55554ap-3, 0x1.110e7cp-7, -0x1.9f5e4p-13, 0x1.5cb2b4p-19},
    {-0x1.5555555555555p-3, 0x1.11111111110c8p-7, -0x1.a01a01a014d73p-13, 0x1.71de3a52a0ebbp-19, -0x1.ae6454d49b8d3p-26,
     0x1.6123cd13b4e31p-33, -0x1.ae43883b03453p-41, 0x1.883319fa96da3p-49}};

/// The same, shorter. Error: 1.1e-08, 2.4e-16.
inline constexpr series<4, 7> sin_short_tail{
    {-0x1.55554ap-3, 0x1.110e7cp-7, -0x1.9f5e4p-13, 0x1.5cb2b4p-19},
    {-0x1.55555555554a6p-3, 0x1.111111110a434p-7, -0x1.a01a019a57571p-13, 0x1.71de380206b4dp-19, -0x1.ae6354253d269p-26,
     0x1.60e680a3f2525p-33, -0x1.9f0d56102c99ap-41}};

/// The b in tanh(x) = w / sqrt(b + w^2), such that w starts as x.
inline constexpr number tanh_base{0x1p0, 0x1p0};

/// Where the fit of w ends, and tanh rounds to 1.
inline constexpr number tanh_reach{0x1.3p3, 0x1.38p4};

/// (w - x) / x^3, in x^2. Error: 5.1e-09, 2.8e-17.
inline constexpr series<6, 13> tanh_leg{
    {0x1.55554ep-3, 0x1.11122ap-7, 0x1.9fed7ep-13, 0x1.747948p-19, 0x1.8e6164p-26, 0x1.fcd71ep-33},
    {0x1.5555555555566p-3, 0x1.1111111110cbbp-7, 0x1.a01a01a02f67ep-13, 0x1.71de3a5292ce7p-19, 0x1.ae6456e29d1f3p-26,
     0x1.612459a3ff43ap-33, 0x1.ae7fef3181914p-41, 0x1.95228d4590483p-49, 0x1.2fa2fa9f0fe42p-57, 0x1.6dc7f87dbf32bp-66,
     0x1.917d62b93c741p-75, 0x1.a1100d5e25af8p-85, 0x1.cc5e623ee31acp-93}};

/// The x^2 where the fit of the ratio ends.
inline constexpr number tanh_ratio_reach{0x1.c2p5, 0x1.e08p7};

/// The numerator of tanh(x) / x, in x^2. Error: 1.2e-07, 1.6e-14.
inline constexpr series<5, 9> tanh_above{
    {0x1.fffffcp-1, 0x1.05381ep-3, 0x1.672706p-9, 0x1.f73f84p-18, -0x1.d1453ap-28},
    {0x1.fffffffffff6dp-1, 0x1.309e4f0440085p-3, 0x1.69c0f3e9ede9ep-8, 0x1.425ab7696be39p-14, 0x1.e6928043c6f5ep-22,
     0x1.316ea6e2a46edp-30, 0x1.0b3c6b04b2288p-40, 0x1.4d6990891e431p-53, -0x1.541003e5e4673p-67}};

/// Its denominator. Error: 1.2e-07, 1.6e-14.
inline constexpr series<4, 8> tanh_below{
    {0x1p0, 0x1.d7f12p-2, 0x1.796862p-6, 0x1.a880d8p-13},
    {0x1p0, 0x1.eda47cd7747d9p-2, 0x1.0d5527223da5cp-5, 0x1.7da28a930018cp-11, 0x1.b828ba332c57p-18,
     0x1.b0e186a9662fcp-26, 0x1.4cd56a0980609p-35, 0x1.20dd6d8a9919ep-46}};

/// The b in erf(x) = w / sqrt(b + w^2), such that w starts as x.
inline constexpr number erf_base{0x1.921fb6p-1, 0x1.921fb54442d18p-1};

/// Where the fit of w ends, and erf rounds to 1.
inline constexpr number erf_reach{0x1p2, 0x1.8p2};

/// (w - x) / x^3, in x^2. Error: 4.2e-08, 2.6e-17.
inline constexpr series<8, 27> erf_leg{
    {0x1.36906cp-2, 0x1.241ffp-4, 0x1.6dd9e4p-7, 0x1.5197ccp-10, 0x1.6650acp-14, 0x1.6b3592p-16, -0x1.685ff6p-20,
     0x1.99ffbap-23},
    {0x1.3690b863e3bcap-2,  0x1.24132781be8bep-4,   0x1.6f0fefb40bc4ep-7,   0x1.44f30d33963f6p-10,
     0x1.ea54d39fd6779p-14, 0x1.6981eadb139e2p-17,  0x1.563da17a21d74p-21,  0x1.05f9c68779ea4p-26,
     0x1.885df9de4e74ap-28, 0x1.0e5566c37f057p-32,  -0x1.b0de96235f813p-35, -0x1.663221faa92ccp-36,
     0x1.9a11e404ee0d4p-37, -0x1.9ee2239ed8b2dp-39, 0x1.1cb2c10dc328fp-41,  -0x1.26061998e0be3p-44,
     0x1.dc6838be4ed2ep-48, -0x1.34351fb60046p-51,  0x1.4057862571397p-55,  -0x1.0afc6951beb4dp-59,
     0x1.61f60d43af6b6p-64, -0x1.6fb71c194a176p-69, 0x1.2454a746f04e9p-74,  -0x1.56b765295b833p-80,
     0x1.1696ca65220fbp-86, -0x1.17e12266e5499p-93, 0x1.0535eca7152e1p-101}};

/// The x^2 where the fit of the ratio ends.
inline constexpr number erf_ratio_reach{0x1.88p3, 0x1.ce4p4};

/// The numerator of erf(x) / x, in x^2. Error: 7.6e-07, 4.0e-15.
inline constexpr series<6, 11> erf_above{
    {0x1.20dd82p0, 0x1.09df56p-3, 0x1.45c69ep-5, 0x1.ec1e1cp-13, 0x1.3e3fccp-16, -0x1.c5a83cp-22},
    {0x1.20dd750429b81p0, 0x1.b88382236c4b6p-3, 0x1.078091a4e0084p-4, 0x1.a4afa266d0ba6p-8, 0x1.96a446d50c6c8p-11,
     0x1.8e24fac923846p-15, 0x1.934639e8706f4p-19, 0x1.cba6128769f1cp-24, 0x1.d2a23b5260964p-29, 0x1.334794c6c12abp-35,
     0x1.3944c4cad4416p-45}};

/// Its denominator. Error: 7.6e-07, 4.0e-15.
inline constexpr series<4, 11> erf_below{
    {0x1p0, 0x1.cb29dep-2, 0x1.5aaabcp-4, 0x1.ec2dfep-8},
    {0x1p0, 0x1.0c43f4152ffcdp-1, 0x1.0da60d40a96ffp-3, 0x1.57ea2928493p-6, 0x1.35c6932639d68p-9, 0x1.9e2cd6c4ab93bp-13,
     0x1.a2b4f32724e52p-17, 0x1.3d8611dc6c053p-21, 0x1.586fbc1d765e3p-26, 0x1.d425554ec3da9p-32,
     0x1.d3a78c933d031p-40}};

/// 1 / log(10) as a sum.
inline constexpr series<2, 2> inverse_ln10_parts{{0x1.bcb7b2p-2, -0x1.5b235ep-27},
                                                 {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}};

/// The numerator of tan(r) / r, in r^2, for |r| <= pi / 4. Error: 9.9e-09, 7.2e-18.
inline constexpr series<3, 4> tan_above{{0x1p0, -0x1.c83d16p-4, 0x1.1a4b74p-10},
                                        {0x1p0, -0x1.112b305d4d929p-3, 0x1.c0e6c54b88b9dp-9, -0x1.2ba874062fb2ep-16}};

/// Its denominator. Error: 9.9e-09, 7.2e-18.
inline constexpr series<3, 5> tan_below{
    {0x1p0, -0x1.c7649ap-2, 0x1.05df4cp-6},
    {0x1p0, -0x1.ddeaed83fc1eap-2, 0x1.a47942e0d3ddcp-6, -0x1.46f46c61f12d2p-12, 0x1.0b72b3e32091fp-21}};

/// (atan(x) - x) / x^3, in x^2, for |x| <= 1. Error: 1.9e-08, 1.4e-17.
inline constexpr series<8, 20> atan_tail{
    {-0x1.5554dcp-2, 0x1.9978fp-3, -0x1.230adp-3, 0x1.b4e15p-4, -0x1.3557f8p-4, 0x1.6202d4p-5, -0x1.0c346ep-6,
     0x1.7ee6f6p-9},
    {-0x1.5555555555525p-2, 0x1.99999999954c1p-3,  -0x1.249249237c8f1p-3,  0x1.c71c717f441eep-4,
     -0x1.745d11a60ea62p-4, 0x1.3b1366433ffb6p-4,  -0x1.110e4eaa6665fp-4,  0x1.e1bb8bae88a43p-5,
     -0x1.ae5e06831b4ep-5,  0x1.82d98809a4f4dp-5,  -0x1.59a0d989fcb9ep-5,  0x1.2c287a930b51p-5,
     -0x1.e9e8e8888e4cp-6,  0x1.682969af8eb3ap-6,  -0x1.c76e3866bd9a8p-7,  0x1.d78d66eefe6a1p-8,
     -0x1.7a102e23b230bp-9, 0x1.b3c507bc07863p-11, -0x1.3f0b8e27b62f4p-13, 0x1.bbaedf7d8ea36p-17}};

/// (asin(x) - x) / x^3, in x^2, for |x| <= 1/2. Error: 4.8e-09, 1.5e-17.
inline constexpr series<5, 12> asin_tail{
    {0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b6ap-5, 0x1.8c41fp-6, 0x1.5958fcp-5},
    {0x1.5555555555391p-3, 0x1.333333336e641p-4, 0x1.6db6db428d042p-5, 0x1.f1c72c32af1d5p-6, 0x1.6e89f4ded0fc3p-6,
     0x1.1c6bd7e500dc8p-6, 0x1.c6fe88dd36395p-7, 0x1.8ebdc04f8e9efp-7, 0x1.abfd73151f4a3p-8, 0x1.3fd4c21b2526p-6,
     -0x1.09a0bcfa08f0ep-6, 0x1.055c16e4817dfp-5}};

/// cbrt(2).
inline constexpr number cube_root_two{0x1.428a3p0, 0x1.428a2f98d728bp0};

/// cbrt(m), from sqrt(1/2) to sqrt(2). Error: 9.2e-06.
inline constexpr double cube_root[] = {0x1.ce82a8p-2, 0x1.cf429ep-1, -0x1.123b98p-1, 0x1.bc432ap-3, -0x1.35896p-5};

/// Where erfc has rounded to 0.
inline constexpr number erfc_reach{0x1.48p3, 0x1.b8p4};

/// The c in q = (x - c) / (x + c).
inline constexpr number erfc_centre{0x1p1, 0x1p2};

/// (1 + 2 x) exp(x^2) erfc(x) - 1, in q. Error: 1.8e-08, 4.6e-17.
inline constexpr series<10, 22> erfc_excess{
    {0x1.1ba03ap-2, -0x1.7bf6p-4, -0x1.540856p-3, 0x1.4ffbcep-3, -0x1.bc0a16p-5, -0x1.08043p-7, 0x1.1ad712p-7,
     0x1.577b5p-10, -0x1.4279dep-10, -0x1.a2d36ap-12},
    {0x1.dd2c8b74febf8p-3,   -0x1.1df1ad154a2a6p-3,  0x1.f7f5df66fb832p-7,   0x1.16ecefcfa680ap-4,
     -0x1.9ddb23c3dbb99p-4,  0x1.7fee004deaed6p-4,   -0x1.0fb06dff69061p-4,  0x1.3079edfaa8203p-5,
     -0x1.09623852964b9p-6,  0x1.49c671a017e6ep-8,   -0x1.8d4ac38e90e57p-11, -0x1.a1debaa7f18a9p-13,
     0x1.3be2eb3dbaabcp-13,  -0x1.995f0cb6b76adp-16, -0x1.78f5246f1db82p-17, 0x1.7f25b02d48cd5p-18,
     0x1.50ce8d53715f9p-22,  -0x1.b86016b2bcc95p-21, 0x1.db12c0adb7c9dp-25,  0x1.b440c918a2cfp-24,
     -0x1.153dd240477a3p-27, -0x1.20734de48ebc4p-27}};

/// log gamma(2 + f) / f, for |f| <= 1/2. Error: 1.7e-08, 1.2e-17.
inline constexpr series<9, 19> log_gamma_ratio{
    {0x1.b0ee6p-2, 0x1.4a34cep-2, -0x1.13df74p-4, 0x1.51308ap-6, -0x1.e48f34p-8, 0x1.7a8f7ap-9, -0x1.2c8b72p-10,
     0x1.2008bp-11, -0x1.4fe3ecp-12},
    {0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa7p-2, -0x1.13e001a55755ap-4, 0x1.51322ac7d7d03p-6, -0x1.e404fc21cd0a5p-8,
     0x1.7add6eae8924ap-9, -0x1.38ac5c08d4ae2p-10, 0x1.0b36af2b27ba7p-11, -0x1.d3fd60dc43884p-13, 0x1.a127de08d667bp-14,
     -0x1.78db0296291a5p-15, 0x1.580702d266485p-16, -0x1.3d0f22ab1cf25p-17, 0x1.2639aed0494b5p-18,
     -0x1.0d232221b014ep-19, 0x1.eeb35790b24e5p-21, -0x1.1224ded7b0cb2p-21, 0x1.2974b3eb87fe3p-22,
     -0x1.1c47440686be3p-24}};

/// The c in log gamma(x) = (x - 1/2) (log(x) - 1) + c + t / x, as a sum.
inline constexpr series<2, 2> stirling_parts{{0x1.acfe3ap-2, -0x1.e6d052p-27},
                                             {0x1.acfe390c97d69p-2, 0x1.3494bc9001442p-56}};

/// That t, in 1 / x^2, for x >= 5/2. Error: 5.7e-10, 1.8e-18.
inline constexpr series<4, 13> stirling_tail{
    {0x1.555552p-4, -0x1.6bf5f6p-9, 0x1.94709cp-11, -0x1.98dc96p-12},
    {0x1.555555555554cp-4, -0x1.6c16c16bdb837p-9, 0x1.a01a00bf31f2bp-11, -0x1.38131cd4b8ff6p-11, 0x1.b9383f48f4c3fp-11,
     -0x1.f493a6377d73cp-10, 0x1.9519c3a6725adp-8, -0x1.95e5c1ef3af63p-6, 0x1.a59a072b4d204p-4, -0x1.7e3e60972e0b9p-2,
     0x1.04a2bc3091787p0, -0x1.c6410eda35d3ep0, 0x1.73526b7999f1cp0}};

/// (sin(pi f) / pi - f) / f^3, in f^2, for |f| <= 1/2. Error: 8.9e-11, 3.8e-19.
inline constexpr series<5, 8> sin_pi_tail{
    {-0x1.a51a66p0, 0x1.9f9ca6p-1, -0x1.86a582p-3, 0x1.abb298p-6, -0x1.22572p-9},
    {-0x1.a51a6625307d3p0, 0x1.9f9cb402bc427p-1, -0x1.86a8e4720a069p-3, 0x1.ac6805cc7ca69p-6, -0x1.3381699413a44p-9,
     0x1.3746a069e7d46p-13, -0x1.d3e64c0f3f028p-18, 0x1.073dfae3cacaep-22}};
}  // namespace weft::detail::ir::math::fit
