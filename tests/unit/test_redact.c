#include "support/check.h"

#include "trace/redact.h"

static void secrets_in_text_are_replaced(G_GNUC_UNUSED void **state) {
    const char *cases[][2] = {
        {"https://ann:p@ss@example.org/a", "https://[redacted]@example.org/a"},
        {"http://plug/cm?user=admin&password=x1&cmnd=Status",
         "http://plug/cm?user=admin&password=[redacted]&cmnd=Status"},
        {"https://b/o?X-Amz-Signature=ab12&n=3", "https://b/o?X-Amz-Signature=[redacted]&n=3"},
        {"HF_TOKEN=abc python a.py", "HF_TOKEN=[redacted] python a.py"},
        {"PGPASSWORD='two words' psql", "PGPASSWORD=[redacted] psql"},
        {"AWS_SECRET_ACCESS_KEY=a/b+c run", "AWS_SECRET_ACCESS_KEY=[redacted] run"},
        {"serve --api-key abc --port 80", "serve --api-key [redacted] --port 80"},
        {"serve --apiKey=\"a b\" -v", "serve --apiKey=[redacted] -v"},
        {"curl -H 'Authorization: Basic YTpi' u", "curl -H 'Authorization: [redacted]' u"},
        {"curl -H 'x-api-key: abc' u", "curl -H 'x-api-key: [redacted]' u"},
        {"curl -u ann:abc u", "curl -u ann:[redacted] u"},
        {"{\"api_key\": \"abc\", \"n\": 1}", "{\"api_key\": [redacted], \"n\": 1}"},
        {"login(token = 'abc')", "login(token = [redacted]"},
        {"sh: 1: pass: not found", "sh: 1: pass: not found"},
        {"bash: pass: command not found", "bash: pass: command not found"},
        {"cat: .token: No such file or directory", "cat: .token: No such file or directory"},
        {"pass: nothing found", "pass: [redacted] found"},
        {"a sk-0000000000aaaaaaaaaa b", "a [redacted] b"},
        {"sk-proj-aB3dE-fG6_hIj9kLmN0pQr", "[redacted]"},
        {"sk-lf-550e8400-e29b-41d4-a716-446655440000", "[redacted]"},
        {"sk-or-v1-0123456789abcdef0123", "[redacted]"},
        {"a hf_aaaaaaaaaaBBBBBBBBBBccccccccccDDDD b", "a [redacted] b"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *redacted = jm_redact_text(cases[i][0]);
        assert_string_equal(redacted, cases[i][1]);
    }
}

static void words_of_machine_learning_are_kept(G_GNUC_UNUSED void **state) {
    const char *argv[] = {"python",
                          "-u",
                          "train.py",
                          "--max-tokens",
                          "120",
                          "--tokenizer=gpt2",
                          "--monkey",
                          "3",
                          "--use-auth-token",
                          "--bypass",
                          "x",
                          "num_tokens=5",
                          "task-specific-model-name-here",
                          "hf_transformers_example.py",
                          "http://localhost:8000/v1?model=a",
                          NULL};
    g_auto(GStrv) words = jm_redact_command(argv);
    assert_true(g_strv_equal((const char **)words, argv));
    g_autofree char *line = g_strjoinv(" ", (char **)argv);
    g_autofree char *redacted = jm_redact_text(line);
    assert_string_equal(redacted, line);
}

static void a_secret_may_be_a_word_of_its_own(G_GNUC_UNUSED void **state) {
    const char *argv[] = {"a", "--hf-token", "x y", "--password=x y", "-u", "ann:x", "\xff", NULL};
    const char *expected[] = {"a",  "--hf-token", "[redacted]", "--password=[redacted]",
                              "-u", "[redacted]", "\uFFFD",     NULL};
    g_auto(GStrv) words = jm_redact_command(argv);
    assert_true(g_strv_equal((const char **)words, expected));
}

static void names_that_differ_stay_apart(G_GNUC_UNUSED void **state) {
    const char *names[] = {"sk-learn-random-forest",
                           "sk-learn_SVC_rbf-Kernel-v2",
                           "hf_AutoModelForCausalLM",
                           "forward pass: fp16",
                           "per-token: int8",
                           "sort key=size, cpu",
                           "n_pass=2",
                           "http://host/v1 token: decode"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *region = jm_redact_name(names[i]), *run = jm_redact_label(names[i]);
        assert_string_equal(region ? region : names[i], names[i]);
        assert_string_equal(run, names[i]);
    }
}

static void the_name_of_a_run_loses_what_is_no_setting(G_GNUC_UNUSED void **state) {
    const char *cases[][2] = {
        {"pass=2 password=abc", "pass=2 password=[redacted]"},
        {"job --token=abc --pass abc", "job --token=[redacted] --pass [redacted]"},
        {"HF_TOKEN=abc x-api-key: abc", "HF_TOKEN=[redacted] x-api-key: [redacted]"},
        {"token=9f8e7d6c pass=hunter2", "token=[redacted] pass=[redacted]"},
        {"http://host/?key=abc", "http://host/?key=[redacted]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *once = jm_redact_label(cases[i][0]), *twice = jm_redact_label(once);
        assert_string_equal(once, cases[i][1]);
        assert_string_equal(twice, once);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_in_text_are_replaced),
        cmocka_unit_test(words_of_machine_learning_are_kept),
        cmocka_unit_test(a_secret_may_be_a_word_of_its_own),
        cmocka_unit_test(names_that_differ_stay_apart),
        cmocka_unit_test(the_name_of_a_run_loses_what_is_no_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
