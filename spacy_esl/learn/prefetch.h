#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define esl_prefetch(address) __builtin_prefetch(address)
#else
#define esl_prefetch(address) ((void)(address))
#endif
