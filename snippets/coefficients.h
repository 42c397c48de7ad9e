// Written by coefficients.sollya. Each polynomial P has its lowest power first.

#ifndef SUNDA_SNIPPETS_COEFFICIENTS_H_
#define SUNDA_SNIPPETS_COEFFICIENTS_H_

#include <cstdint>

namespace sunda::snippets {

// Sums of doubles, largest first.
inline constexpr double kLn2[] = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
inline constexpr double kShortLn2[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
inline constexpr double kLog10Of2[] = {0x1.34413509f79fep-2, 0x1.e623e2566b02ep-55};
inline constexpr double kLog10OfE[] = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
inline constexpr double kHalfPi[] = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54,
                                     -0x1.f1976b7ed8fbcp-110};

// exp(r) = 1 + r + r^2 P(r). Relative error below 2^-57.
inline constexpr double kExp[] = {
    0x1.000000000000ap-1,  0x1.55555555554fep-3,  0x1.55555555506bfp-5,  0x1.1111111126b36p-7,
    0x1.6c16c18475fabp-10, 0x1.a01a012fed2f7p-13, 0x1.a019996298ecdp-16, 0x1.71df18f7a1dd8p-19,
    0x1.28adf8e81298cp-22, 0x1.ad92d1e47a0d8p-26};

// exp(r) = 1 + r + r^2/2 + r^3 P(r). Relative error below 2^-63.
inline constexpr double kExpm1[] = {
    0x1.555555555555ap-3, 0x1.555555555552cp-5,  0x1.111111110f164p-7,  0x1.6c16c16c28fbbp-10,
    0x1.a01a01b1e54p-13,  0x1.a01a0148a8a61p-16, 0x1.71ddf38790764p-19, 0x1.27e5a1689d645p-22,
    0x1.af66b8c1da24p-26, 0x1.1e486c14ad021p-29};

// sinh(r) = r + r^3 P(r^2). Relative error below 2^-61.
inline constexpr double kSinh[] = {0x1.5555555555559p-3, 0x1.111111110f658p-7,
                                   0x1.a01a01b001273p-13, 0x1.71ddf817ce54ap-19,
                                   0x1.af5f19abc0f26p-26};

// cosh(r) = 1 + r^2 P(r^2). Relative error below 2^-58.
inline constexpr double kCosh[] = {0x1.000000000000bp-1, 0x1.555555555026bp-5,
                                   0x1.6c16c1853bec3p-10, 0x1.a0199796b07fp-16,
                                   0x1.28af6fe5ad20ep-22};

// r coth(r) = 1 + r^2 P(r^2). Relative error below 2^-60.
inline constexpr double kCoth[] = {0x1.555555555553ep-2, -0x1.6c16c16bebcaep-6,
                                   0x1.1566aaf24cbe9p-9, -0x1.bbd41c5c826c9p-13,
                                   0x1.6376a3141699p-16};

// log((1 - s) / (1 + s)) = -2s + s^3 P(s^2). Relative error below 2^-59.
inline constexpr double kLog[] = {
    -0x1.5555555555592p-1, -0x1.999999997ff58p-2, -0x1.24924941dc60dp-2, -0x1.c71c5218e11f7p-3,
    -0x1.74663bf27da9bp-3, -0x1.39a2024d219f7p-3, -0x1.2f02bc1a9d38dp-3};

// log((1 - s) / (1 + s)) = -2s + s^3 P(s^2). Relative error below 2^-55.
inline constexpr double kWideLog[] = {
    -0x1.5555555555773p-1, -0x1.99999998f1696p-2, -0x1.249249b1ba8e4p-2, -0x1.c71c01a0034fbp-3,
    -0x1.7474da09379dep-3, -0x1.385376e9b8555p-3, -0x1.3ab9a88edc0c4p-3};

// log((1 - s) / (1 + s)) = -2s + s^3 P(s^2). Relative error below 2^-66.
inline constexpr double kPreciseLog[] = {
    -0x1.5555555555555p-1, -0x1.9999999999bcbp-2, -0x1.24924924676f1p-2,
    -0x1.c71c71fc034cap-3, -0x1.745d04c3825e7p-3, -0x1.3b1781388bd6cp-3,
    -0x1.109d2d9ee8e32p-3, -0x1.f007b6b53f29cp-4, -0x1.69642470fa00ep-4};

// 1 / cbrt(1 - d) = 1 + d P(d). Relative error below 2^-14.
inline constexpr double kRoughCbrt[] = {0x1.56a874b2475d5p-2, 0x1.c9c70c6764368p-3};

// 1 / cbrt(1 - d) = 1 + d P(d). Relative error below 2^-66.
inline constexpr double kCbrt[] = {0x1.5555555555553p-2, 0x1.c71c71c71c715p-3, 0x1.61f9af0d0bc04p-3,
                                   0x1.26fabcda8e9e7p-3};

// -sin(r) = -r + r^3 P(r^2). Relative error below 2^-57.
inline constexpr double kSin[] = {0x1.5555555555548p-3,  -0x1.111111110f75bp-7,
                                  0x1.a01a019bf1b83p-13, -0x1.71de355e8d576p-19,
                                  0x1.ae5e5402e8afap-26, -0x1.5d8e10c326fc9p-33};

// cos(r) = 1 - r^2/2 + r^4 P(r^2). Relative error below 2^-63.
inline constexpr double kCos[] = {0x1.555555555554bp-5,  -0x1.6c16c16c15014p-10,
                                  0x1.a01a019c8ee9ap-16, -0x1.27e4f7f14c56ap-22,
                                  0x1.1ee9db8f44131p-29, -0x1.8fa65b619cf42p-37};

// r cot(r) = 1 + r^2 P(r^2). Relative error below 2^-57.
inline constexpr double kCot[] = {
    -0x1.555555555556bp-2,  -0x1.6c16c16c1169dp-6,  -0x1.1566abc3b6779p-9,
    -0x1.bbd776c1c01e3p-13, -0x1.66a96966371d3p-16, -0x1.2272cb61c92dap-19,
    -0x1.d8c27d9c67358p-23, -0x1.69454d9e4fa7fp-26, -0x1.aa5dad0fb84ep-29};

// asin(t) = t + t^3 P(t^2). Relative error below 2^-59.
inline constexpr double kAsin[] = {
    0x1.5555555555577p-3, 0x1.333333332e133p-4, 0x1.6db6db721247bp-5, 0x1.f1c71a95002f6p-6,
    0x1.6e8bdedebfb72p-6, 0x1.1c49f077d2818p-6, 0x1.ca1f8af264013p-7, 0x1.75859da822552p-7,
    0x1.613c1e9096db8p-7, 0x1.e5fbe63872ca6p-9, 0x1.639a8a1bbdd02p-6, -0x1.57fad21f83513p-6,
    0x1.0b45ea63b1699p-5};

// atan(t) = t + t^3 P(t^2). Relative error below 2^-57.
inline constexpr double kAtan[] = {
    -0x1.5555555555516p-2, 0x1.999999999113ep-3, -0x1.249249215dc24p-3, 0x1.c71c7090db36fp-4,
    -0x1.745cf4c9ba657p-4, 0x1.3b113da82345ep-4, -0x1.10f31e0f4fe75p-4, 0x1.dfe968f1059f2p-5,
    -0x1.a39821074e097p-5, 0x1.56f4fd4763155p-5, -0x1.c17d38dce7ca4p-6, 0x1.4b8051283ac4bp-7};

// The fraction 2/pi in binary, after some zeros.
inline constexpr int kTwoOverPiZeros = 16;
inline constexpr uint64_t kTwoOverPi[] = {
    179192535600708U,      1525027194748925236U,  15979012694373645379U, 10394869040465829563U,
    14222850465308754509U, 15195152054137522641U, 10528569433337409833U, 12051325298838679227U,
    4937327949610660959U,  9097616020792247123U,  4176134846831902201U,  2898945937705524741U,
    10957239403852552714U, 7863123555235342283U,  700115430209396319U,   16874272192324955109U,
    17400568686522632786U, 10586392601474178957U, 6703702617035832443U};

}  // namespace sunda::snippets

#endif  // SUNDA_SNIPPETS_COEFFICIENTS_H_
