#include "model/precision.h"

#include <math.h>

/* From safetensors' tensor.rs, ggml's ggml.h and ggml-common.h, and onnx.proto. */
static const JmPrecision ALL[] = {
    {"bf16", 1, 2, "BF16", 30, 16},     {"f16", 1, 2, "F16", 1, 10},
    {"f32", 1, 4, "F32", 0, 1},         {"f64", 1, 8, "F64", 28, 11},
    {"f8", 1, 1, "F8_E4M3", -1, 17},    {"f8", 1, 1, "F8_E4M3FNUZ", -1, 18},
    {"f8", 1, 1, "F8_E5M2", -1, 19},    {"f8", 1, 1, "F8_E5M2FNUZ", -1, 20},
    {"f8", 1, 1, "F8_E8M0", -1, 24},    {"f6", 4, 3, "F6_E2M3", -1, 27},
    {"f6", 4, 3, "F6_E3M2", -1, 28},    {"f4", 2, 1, "F4", -1, 23},
    {"c64", 1, 8, "C64", -1, 14},       {"c128", 1, 16, NULL, -1, 15},
    {"bool", 1, 1, "BOOL", -1, 9},      {"int2", 4, 1, NULL, -1, 26},
    {"uint2", 4, 1, NULL, -1, 25},      {"int4", 2, 1, NULL, -1, 22},
    {"uint4", 2, 1, NULL, -1, 21},      {"int8", 1, 1, "I8", 24, 3},
    {"uint8", 1, 1, "U8", -1, 2},       {"int16", 1, 2, "I16", 25, 5},
    {"uint16", 1, 2, "U16", -1, 4},     {"int32", 1, 4, "I32", 26, 6},
    {"uint32", 1, 4, "U32", -1, 12},    {"int64", 1, 8, "I64", 27, 7},
    {"uint64", 1, 8, "U64", -1, 13},    {"q4_0", 32, 18, NULL, 2, -1},
    {"q4_1", 32, 20, NULL, 3, -1},      {"q5_0", 32, 22, NULL, 6, -1},
    {"q5_1", 32, 24, NULL, 7, -1},      {"q8_0", 32, 34, NULL, 8, -1},
    {"q8_1", 32, 36, NULL, 9, -1},      {"q2_k", 256, 84, NULL, 10, -1},
    {"q3_k", 256, 110, NULL, 11, -1},   {"q4_k", 256, 144, NULL, 12, -1},
    {"q5_k", 256, 176, NULL, 13, -1},   {"q6_k", 256, 210, NULL, 14, -1},
    {"q8_k", 256, 292, NULL, 15, -1},   {"iq2_xxs", 256, 66, NULL, 16, -1},
    {"iq2_xs", 256, 74, NULL, 17, -1},  {"iq3_xxs", 256, 98, NULL, 18, -1},
    {"iq1_s", 256, 50, NULL, 19, -1},   {"iq4_nl", 32, 18, NULL, 20, -1},
    {"iq3_s", 256, 110, NULL, 21, -1},  {"iq2_s", 256, 82, NULL, 22, -1},
    {"iq4_xs", 256, 136, NULL, 23, -1}, {"iq1_m", 256, 56, NULL, 29, -1},
    {"tq1_0", 256, 54, NULL, 34, -1},   {"tq2_0", 256, 66, NULL, 35, -1},
    {"mxfp4", 32, 17, NULL, 39, -1},    {"nvfp4", 64, 36, NULL, 40, -1},
    {"q1_0", 128, 18, NULL, 41, -1},    {"q2_0", 64, 18, NULL, 42, -1},
};
static const JmPrecision *const END = ALL + G_N_ELEMENTS(ALL);

const JmPrecision *jm_precision_named(const char *name) {
    static const char *const SPELLINGS[][2] = {
        {"bfloat", "bf"}, {"float", "f"},   {"fp", "f"},      {"half", "f16"}, {"32bit", "f32"},
        {"16bit", "f16"}, {"8bit", "int8"}, {"4bit", "int4"}, {"2bit", "int2"}};
    g_autoptr(GString) plain = g_string_ascii_down(g_string_new(name));
    g_string_replace(plain, "-", "", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++)
        if (g_str_has_prefix(plain->str, SPELLINGS[i][0]))
            g_string_replace(plain, SPELLINGS[i][0], SPELLINGS[i][1], 1);
    for (const JmPrecision *one = ALL; one < END; one++)
        if (g_str_equal(one->name, plain->str))
            return one;
    return NULL;
}

const JmPrecision *jm_precision_in_safetensors(const char *name, size_t length) {
    for (const JmPrecision *one = ALL; one < END; one++)
        if (one->safetensors && strlen(one->safetensors) == length &&
            memcmp(one->safetensors, name, length) == 0)
            return one;
    return NULL;
}

const JmPrecision *jm_precision_in_gguf(guint64 number) {
    for (const JmPrecision *one = ALL; one < END; one++)
        if (one->gguf >= 0 && (guint64)one->gguf == number)
            return one;
    return NULL;
}

const JmPrecision *jm_precision_in_onnx(guint64 number) {
    for (const JmPrecision *one = ALL; one < END; one++)
        if (one->onnx >= 0 && (guint64)one->onnx == number)
            return one;
    return NULL;
}

double jm_precision_bytes(const JmPrecision *precision, double elements) {
    return ceil(elements * precision->block_bytes / precision->block);
}

double jm_precision_bits(const JmPrecision *precision) {
    return 8.0 * precision->block_bytes / precision->block;
}

gboolean jm_precision_is_integer(const JmPrecision *precision) {
    return strstr(precision->name, "int") || g_str_equal(precision->name, "bool");
}
