// Vector sums, which compilers do not find for themselves when the rows lie scattered.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

// Set totals[k] to the sum of weights[slots[t] + k] over n slots, for 16 values of k.
template <typename Weight>
inline void esl_sum_block(const Weight* weights, const uint32_t* slots, int n, int* totals) {
    std::memset(totals, 0, 16 * sizeof(int));
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    // A lane holds two weights. Shifts part them, into sums that a run of 256 cannot overflow.
    using Lane = std::conditional_t<sizeof(Weight) == 1, int16_t, int32_t>;
    typedef Lane Vector __attribute__((vector_size(16)));
    constexpr int BITS = 8 * sizeof(Weight), PER_VECTOR = 16 / sizeof(Weight), RUN = 256;
    for (int first = 0; first < 16; first += PER_VECTOR) {
        for (int start = 0; start < n; start += RUN) {
            Vector pairs, even = {}, odd = {};
            for (int t = start, end = n < start + RUN ? n : start + RUN; t < end; t++) {
                std::memcpy(&pairs, weights + slots[t] + first, sizeof pairs);
                even += (pairs << BITS) >> BITS;
                odd += pairs >> BITS;
            }
            for (int lane = 0; lane < PER_VECTOR / 2; lane++) {
                totals[first + 2 * lane] += even[lane];
                totals[first + 2 * lane + 1] += odd[lane];
            }
        }
    }
#else
    for (int t = 0; t < n; t++) {
        for (int k = 0; k < 16; k++) totals[k] += weights[slots[t] + k];
    }
#endif
}

// Likewise for 4 values of k. A short load seldom runs into a second cache line.
inline void esl_sum_four(const int8_t* weights, const uint32_t* slots, int n, int* totals) {
    std::memset(totals, 0, 4 * sizeof(int));
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    typedef int16_t Vector __attribute__((vector_size(16)));
    typedef int32_t Rows __attribute__((vector_size(16)));
    auto row = [&](int t) {
        int32_t four;
        std::memcpy(&four, weights + slots[t], sizeof four);
        return four;
    };
    int t = 0;
    while (t + 4 <= n) {
        Vector even = {}, odd = {};
        for (int end = n < t + 1024 ? n : t + 1024; t + 4 <= end; t += 4) {
            Vector pairs = (Vector)Rows{row(t), row(t + 1), row(t + 2), row(t + 3)};
            even += (pairs << 8) >> 8;
            odd += pairs >> 8;
        }
        for (int lane = 0; lane < 8; lane++) {
            totals[2 * (lane % 2)] += even[lane];
            totals[2 * (lane % 2) + 1] += odd[lane];
        }
    }
#else
    int t = 0;
#endif
    for (; t < n; t++) {
        for (int k = 0; k < 4; k++) totals[k] += weights[slots[t] + k];
    }
}
