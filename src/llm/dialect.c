#include "llm/dialect.h"

#define IGNORE_EOS "{\"ignore_eos\": true}"
/* Qwen's and GLM's templates read the first key, DeepSeek's and Kimi's the second. */
#define TEMPLATE_WITHOUT_THINKING                                                                  \
    "{\"chat_template_kwargs\": {\"enable_thinking\": false, \"thinking\": false}}"

static const JmDialect DIALECTS[] = {
    {"llama.cpp", "llamacpp", .ignore_end = IGNORE_EOS, .no_cache = "{\"cache_prompt\": false}",
     .no_thinking = TEMPLATE_WITHOUT_THINKING},
    {"vLLM", "vllm", .ignore_end = IGNORE_EOS, .no_thinking = TEMPLATE_WITHOUT_THINKING},
    {"SGLang", "sglang", .ignore_end = IGNORE_EOS, .no_thinking = TEMPLATE_WITHOUT_THINKING},
    {"Ollama", NULL, "/api/version", .probe_texts = {"\"version\""},
     .no_thinking = "{\"reasoning_effort\": \"none\"}"},
    {"LM Studio", NULL, "/api/v0/models", {"\"compatibility_type\""}},
    /* Version 5.8 refuses chat_template_kwargs, which 5.17 takes, and neither says which it is. */
    {"transformers", NULL, "/openapi.json",
     .probe_texts = {"\"FastAPI\"", "\"/load_model\"", "\"/v1/responses\"",
                     "\"/v1/audio/transcriptions\""},
     .ignore_end = "{\"generation_config\": \"{\\\"min_new_tokens\\\": 1000000}\"}",
     .lacks_logprobs = TRUE, .lists_other_models = TRUE},
    {"OpenAI-compatible"},
};

const JmDialect *jm_dialects(void) {
    return DIALECTS;
}
