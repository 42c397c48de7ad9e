// Written by coefficients.sollya. Each polynomial P has its lowest power first.

#ifndef SUNDA_SNIPPETS_COEFFICIENTS_H_
#define SUNDA_SNIPPETS_COEFFICIENTS_H_

#include <cstdint>

namespace sunda::snippets {

// Sums of doubles, largest first.
inline constexpr double kLn2[] = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
inline constexpr double kHalfPi[] = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54,
                                     -0x1.f1976b7ed8fbcp-110};

// exp(r) = 1 + r + r^2 P(r). Relative error below 2^-57.
inline constexpr double kExp[] = {
    0x1.000000000000ap-1,  0x1.55555555554fep-3,  0x1.55555555506bfp-5,  0x1.1111111126b36p-7,
    0x1.6c16c18475fabp-10, 0x1.a01a012fed2f7p-13, 0x1.a019996298ecdp-16, 0x1.71df18f7a1dd8p-19,
    0x1.28adf8e81298cp-22, 0x1.ad92d1e47a0d8p-26};

// log((1 + s) / (1 - s)) = 2s + s^3 P(s^2). Relative error below 2^-59.
inline constexpr double kLog[] = {0x1.5555555555592p-1, 0x1.999999997ff58p-2, 0x1.24924941dc60dp-2,
                                  0x1.c71c5218e11f7p-3, 0x1.74663bf27da9bp-3, 0x1.39a2024d219f7p-3,
                                  0x1.2f02bc1a9d38dp-3};

// -sin(r) = -r + r^3 P(r^2). Relative error below 2^-57.
inline constexpr double kSin[] = {0x1.5555555555548p-3,  -0x1.111111110f75bp-7,
                                  0x1.a01a019bf1b83p-13, -0x1.71de355e8d576p-19,
                                  0x1.ae5e5402e8afap-26, -0x1.5d8e10c326fc9p-33};

// cos(r) = 1 - r^2/2 + r^4 P(r^2). Relative error below 2^-63.
inline constexpr double kCos[] = {0x1.555555555554bp-5,  -0x1.6c16c16c15014p-10,
                                  0x1.a01a019c8ee9ap-16, -0x1.27e4f7f14c56ap-22,
                                  0x1.1ee9db8f44131p-29, -0x1.8fa65b619cf42p-37};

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
