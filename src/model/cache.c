#include "model/cache.h"

#include <math.h>

/* llama.cpp rounds a cache up to so many tokens, and gives a window one micro-batch to spare. */
static const double PADDING = 256, MICRO_BATCH = 512;
static const double MAX_SETTING = 1 << 30;

/* Each setting's name in GGUF, then its names in config.json. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FAMILY NAMES("general.architecture", "model_type")
#define LAYERS NAMES("block_count", "num_hidden_layers", "n_layer", "n_layers", "num_layers")
#define WIDTH NAMES("embedding_length", "hidden_size", "n_embd", "n_embed", "d_model")
#define HEADS NAMES("attention.head_count", "num_attention_heads", "n_head", "n_heads", "num_heads")
#define KV_HEADS                                                                                   \
    NAMES("attention.head_count_kv", "num_key_value_heads", "num_kv_heads", "n_head_kv",           \
          "multi_query_group_num")
#define KEY_SIZE NAMES("attention.key_length", "head_dim", "kv_channels")
#define VALUE_SIZE NAMES("attention.value_length", "v_head_dim")
#define CONTEXT                                                                                    \
    NAMES("context_length", "max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
#define WINDOW NAMES("attention.sliding_window", "sliding_window", "attention_chunk_size")
#define PATTERN NAMES("attention.sliding_window_pattern", "layer_types", "sliding_window_pattern")
#define SHARED_LAYERS NAMES("attention.shared_kv_layers", "num_kv_shared_layers")

/* What a family's code fixes, so that its files need not say it. */
typedef struct {
    const char *gguf, *transformers;
    double period; /* each so many layers, the last sees the whole context; 1: no window is used */
    double window;
    gboolean own_defaults; /* head counts and sizes that are left out do not follow from the rest */
} Family;

static const Family FAMILIES[] = {
    {"llama", "mistral", 1},
    {"llama", "mixtral", 1},
    {"phi3", "phi3", 1},
    {"qwen2", "qwen2", 1},
    {"qwen3", "qwen3", 1, .own_defaults = TRUE},
    {"starcoder2", "starcoder2", 1},
    {"gemma", "gemma", 1, .own_defaults = TRUE},
    {"gemma2", "gemma2", 2, 4096, TRUE},
    {"gemma3", "gemma3_text", 6, .own_defaults = TRUE},
    {"cohere2", "cohere2", 4},
    {"olmo2", "olmo3", 4},
    {"gpt-oss", "gpt_oss", 2, .own_defaults = TRUE},
    {"llama4", "llama4_text", 4, 8192},
};

/* Keys that begin so belong to layers whose state is not keys and values alone. */
static const char *const OTHER_STATE[] = {"ssm",
                                          "wkv.",
                                          "shortconv.",
                                          "full_attention_interval",
                                          "attention.indexer",
                                          "mamba",
                                          "state_size",
                                          "linear_",
                                          "conv_L_cache",
                                          "hybrid_override_pattern",
                                          "index_topk",
                                          "cross_attention_layers",
                                          "global_head_dim",
                                          "swa_",
                                          "block_configs",
                                          "attn_config"};

static const json_t *setting(const json_t *config, const char *const *names) {
    for (; *names; names++) {
        const json_t *value = json_object_get(config, *names);
        if (value && !json_is_null(value))
            return value;
    }
    return NULL;
}

/* A setting may be one number or one for each layer. NaN if it is nonsense. */
static double count_at(const json_t *config, const char *const *names, size_t layer,
                       double otherwise) {
    const json_t *value = setting(config, names);
    if (!value)
        return otherwise;
    value = json_is_array(value) ? json_array_get(value, layer) : value;
    double count = jm_json_value(value);
    return count >= 0 && count <= MAX_SETTING && count == floor(count) ? count : NAN;
}

static double count(const json_t *config, const char *const *names, double otherwise) {
    return count_at(config, names, 0, otherwise);
}

static Family family_of(const json_t *config) {
    const char *name = json_string_value(setting(config, FAMILY));
    for (size_t i = 0; name && i < G_N_ELEMENTS(FAMILIES); i++)
        if (g_str_equal(name, FAMILIES[i].gguf) || g_str_equal(name, FAMILIES[i].transformers))
            return FAMILIES[i];
    return (Family){0};
}

static gboolean is_gguf(const json_t *config) {
    return json_object_get(config, "general.architecture") != NULL;
}

static gboolean has_other_state(const json_t *config) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)config, key, value) {
        for (size_t i = 0; i < G_N_ELEMENTS(OTHER_STATE); i++)
            if (g_str_has_prefix(key, OTHER_STATE[i]) && !json_is_null(value))
                return TRUE;
    }
    return FALSE;
}

static gboolean is_decoder(const json_t *config) {
    if (is_gguf(config))
        return count(config, NAMES("attention.causal"), 1) != 0 &&
               !setting(config,
                        NAMES("decoder_start_token_id", "attention.relative_buckets_count"));
    const char *class =
        json_string_value(json_array_get(json_object_get(config, "architectures"), 0));
    return !json_is_true(json_object_get(config, "is_encoder_decoder")) && class &&
           (strstr(class, "CausalLM") || strstr(class, "LMHead") ||
            strstr(class, "ConditionalGeneration"));
}

/* 1 or 0; NaN if the model does not say. */
static double slides(const json_t *config, Family family, size_t layer) {
    const json_t *pattern = setting(config, PATTERN);
    const char *type = json_string_value(json_array_get(pattern, layer));
    if (type && g_str_equal(type, "full_attention"))
        return 0;
    if (type && !g_str_equal(type, "sliding_attention") && !g_str_equal(type, "chunked_attention"))
        return NAN;
    if (family.period == 1 || count(config, WINDOW, family.window) == 0 ||
        json_is_false(json_object_get(config, "use_sliding_window")))
        return 0;
    if (json_is_array(pattern))
        return type ? 1 : count_at(config, PATTERN, layer, NAN);
    /* Some families put the full layer first, so a period alone does not tell. */
    double period = family.period ? count(config, PATTERN, family.period) : NAN;
    return period > 0 ? fmod(layer, period) < period - 1 : NAN;
}

static double layer_elements(const json_t *config, size_t layer, gboolean sliding) {
    /* Latent attention keeps one compressed key for all heads, and no values. */
    if (setting(config, NAMES("attention.key_length_mla")))
        return count(config, KEY_SIZE, NAN) * count_at(config, KV_HEADS, layer, 1);
    if (setting(config, NAMES("kv_lora_rank")))
        return count(config, NAMES("kv_lora_rank"), NAN) +
               count(config, NAMES("qk_rope_head_dim"), NAN);

    double heads = count_at(config, HEADS, layer, NAN);
    double kv_heads = count_at(config, KV_HEADS, layer, heads);
    if (json_is_true(json_object_get(config, "multi_query")) &&
        !json_is_true(json_object_get(config, "new_decoder_architecture")))
        kv_heads = 1;
    double usual = floor(count(config, WIDTH, NAN) / count(config, HEADS, NAN));
    double key = count(config, KEY_SIZE, usual);
    double value = count(config, VALUE_SIZE, is_gguf(config) ? usual : key);
    if (sliding) {
        key = count(config, NAMES("attention.key_length_swa"), key);
        value = count(config, NAMES("attention.value_length_swa"), value);
    }
    return kv_heads * (key + value);
}

static const char *add_layers(JmCache *cache, const json_t *config) {
    static const char INCOMPLETE[] =
        "the model's settings lack a usable number of layers or heads, or a head's size";
    Family family = family_of(config);
    double layers = count(config, LAYERS, NAN) - count(config, SHARED_LAYERS, 0) -
                    count(config, NAMES("nextn_predict_layers"), 0);
    if (layers > JM_MAX_LAYERS)
        return "the model's settings are over the limit of 1,024 layers";
    if (!(layers >= 1) || (family.own_defaults && !is_gguf(config) &&
                           !(setting(config, KEY_SIZE) && setting(config, KV_HEADS))))
        return INCOMPLETE;
    cache->window = count(config, WINDOW, family.window);
    for (size_t layer = 0; layer < layers; layer++) {
        double sliding = slides(config, family, layer);
        if (isnan(sliding) || (sliding && isnan(cache->window)))
            return "the model does not say which of its layers keep the whole context";
        *(sliding ? &cache->sliding_elements : &cache->full_elements) +=
            layer_elements(config, layer, sliding != 0);
    }
    double elements = cache->full_elements + cache->sliding_elements;
    return isfinite(elements) && elements > 0 ? NULL : INCOMPLETE;
}

JmCache jm_cache_from_config(const json_t *config) {
    if (!config)
        return (JmCache){"there is no config.json beside the weights"};
    const json_t *text = json_object_get(config, "text_config");
    text = json_is_object(text) ? text : config;
    if (!is_decoder(config))
        return (JmCache){"it is worked out only for language models that are decoders alone"};
    if (has_other_state(text))
        return (JmCache){
            "the model has recurrent or unusual layers, whose state depends on the runtime"};
    JmCache cache = {.trained_context = fmax(count(text, CONTEXT, 0), 0)};
    cache.layers = count(text, LAYERS, 0);
    cache.unknown = add_layers(&cache, text);
    return cache;
}

double jm_cache_tokens(const JmCache *cache, double context, gboolean sliding) {
    double tokens = sliding ? fmin(context, cache->window + MICRO_BATCH) : context;
    return ceil(tokens / PADDING) * PADDING;
}

double jm_cache_bytes(const JmCache *cache, double context, const JmPrecision *precision) {
    return jm_precision_bytes(precision,
                              cache->full_elements * jm_cache_tokens(cache, context, FALSE) +
                                  cache->sliding_elements * jm_cache_tokens(cache, context, TRUE));
}

double jm_cache_longest_context(const JmCache *cache, double room_bytes,
                                const JmPrecision *precision) {
    double fits = 0, fails = (cache->trained_context ? cache->trained_context : MAX_SETTING) + 1;
    while (fails - fits > 1) {
        double middle = floor((fits + fails) / 2);
        *(jm_cache_bytes(cache, middle, precision) <= room_bytes ? &fits : &fails) = middle;
    }
    return fits;
}
