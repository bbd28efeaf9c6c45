/* ONNX: a protobuf message whose graph holds the weights as initializers and constants. */
#include "model/format.h"

enum { MAX_DEPTH = 32, MAX_FIELDS = 20000000 };

/* Wire types, and the field numbers of onnx.proto. */
enum { VARINT = 0, FIXED64 = 1, SIZED = 2, FIXED32 = 5 };
enum { MODEL_GRAPH = 7, MODEL_FUNCTION = 25, FUNCTION_NODE = 7 };
enum { GRAPH_NODE = 1, GRAPH_INITIALIZER = 5, GRAPH_SPARSE = 15 };
enum { SPARSE_VALUES = 1, SPARSE_INDICES = 2 };
enum { NODE_INPUT = 1, NODE_OP = 4, NODE_ATTRIBUTE = 5 };
enum {
    ATTRIBUTE_NAME = 1,
    ATTRIBUTE_INT = 3,
    ATTRIBUTE_TENSOR = 5,
    ATTRIBUTE_GRAPH = 6,
    ATTRIBUTE_TENSORS = 10,
    ATTRIBUTE_GRAPHS = 11,
    ATTRIBUTE_SPARSE = 22,
    ATTRIBUTE_SPARSES = 23
};
enum {
    TENSOR_DIMS = 1,
    TENSOR_TYPE = 2,
    TENSOR_NAME = 8,
    TENSOR_RAW = 9,
    TENSOR_EXTERNAL = 13,
    ENTRY_KEY = 1,
    ENTRY_VALUE = 2
};
enum { TYPE_STRING = 8 };

typedef struct {
    JmTally *tally;
    const char *path;
    GHashTable *packed;   /* the names of MatMulNBits' weights, scales and zero points */
    GHashTable *external; /* a data file's name to its size, as a double */
    guint64 fields;
    GError *error; /* the first; it ends every loop */
} Walk;

typedef struct {
    guint64 id, wire, number;
    JmBytes bytes;
} Field;

static guint64 varint(JmBytes *bytes) {
    guint64 value = 0;
    for (unsigned shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
        value |= (guint64)(*bytes->at & 0x7f) << shift;
        if (*bytes->at++ < 0x80)
            return value;
    }
    jm_bytes_fail(bytes);
    return 0;
}

static gboolean next(Walk *walk, JmBytes *message, Field *field) {
    if (walk->error || message->at == message->end)
        return FALSE;
    if (++walk->fields > MAX_FIELDS) {
        jm_model_refuse(&walk->error, "it is over the limit of %d fields", MAX_FIELDS);
        return FALSE;
    }
    guint64 tag = varint(message);
    *field = (Field){tag >> 3, tag & 7, .bytes = {message->at, message->at}};
    if (field->wire == VARINT)
        field->number = varint(message);
    else if (field->wire == SIZED)
        field->bytes = jm_bytes_take(message, varint(message));
    else if (field->wire == FIXED64 || field->wire == FIXED32)
        jm_bytes_take(message, field->wire == FIXED64 ? 8 : 4);
    else
        jm_bytes_fail(message);
    return (!message->failed && field->id != 0) ||
           jm_model_refuse(&walk->error, "it is truncated, or not valid ONNX");
}

/* The first field with this number; an empty one if there is none. */
static Field find(Walk *walk, JmBytes message, guint64 id) {
    for (Field field; next(walk, &message, &field);)
        if (field.id == id)
            return field;
    return (Field){.bytes = {message.end, message.end}};
}

static void check_external(Walk *walk, const char *name, double end) {
    double *size = g_hash_table_lookup(walk->external, name);
    if (!size) {
        JmBytes bytes;
        g_autofree char *path = jm_model_path_beside(walk->path, name, &walk->error);
        g_autoptr(GMappedFile) file = path ? jm_model_map(path, &bytes, &walk->error) : NULL;
        if (!file)
            return;
        size = g_new(double, 1);
        *size = jm_bytes_left(&bytes);
        g_hash_table_insert(walk->external, g_strdup(name), size);
    }
    if (end > *size) {
        jm_model_refuse_short(&walk->error, end, *size);
        g_prefix_error(&walk->error, "%s: ", name);
    }
}

typedef struct {
    guint64 elements, type;
    JmBytes name, raw, location, offset;
} Tensor;

static Tensor read_tensor(Walk *walk, JmBytes message) {
    Tensor tensor = {1, .name = {message.at, message.at}};
    for (Field field; next(walk, &message, &field);) {
        if (field.id == TENSOR_DIMS && field.wire == VARINT)
            tensor.elements = jm_times(tensor.elements, field.number);
        else if (field.id == TENSOR_DIMS)
            while (field.bytes.at < field.bytes.end && ++walk->fields <= MAX_FIELDS)
                tensor.elements = jm_times(tensor.elements, varint(&field.bytes));
        else if (field.id == TENSOR_TYPE)
            tensor.type = field.number;
        else if (field.id == TENSOR_NAME)
            tensor.name = field.bytes;
        else if (field.id == TENSOR_RAW)
            tensor.raw = field.bytes;
        if (field.id != TENSOR_EXTERNAL)
            continue;
        JmBytes key = find(walk, field.bytes, ENTRY_KEY).bytes;
        if (jm_bytes_are(key, "location") || jm_bytes_are(key, "offset"))
            *(*key.at == 'l' ? &tensor.location : &tensor.offset) =
                find(walk, field.bytes, ENTRY_VALUE).bytes;
    }
    return tensor;
}

static void add_tensor(Walk *walk, JmBytes message) {
    Tensor tensor = read_tensor(walk, message);
    if (walk->error || tensor.type == TYPE_STRING)
        return;
    const JmPrecision *precision = jm_precision_in_onnx(tensor.type);
    if (!precision) {
        jm_model_refuse_tensor(&walk->error, tensor.name, "has an unknown type");
        return;
    }
    double bytes = jm_precision_bytes(precision, tensor.elements);
    if (tensor.location.at) {
        g_autofree char *location = jm_bytes_text(tensor.location);
        g_autofree char *offset = tensor.offset.at ? jm_bytes_text(tensor.offset) : g_strdup("0");
        check_external(walk, location, g_ascii_strtoull(offset, NULL, 10) + bytes);
    } else if (tensor.raw.at ? bytes != jm_bytes_left(&tensor.raw)
                             : MIN(bytes, tensor.elements) > jm_bytes_left(&message)) {
        jm_model_refuse_tensor(&walk->error, tensor.name,
                               "has a shape that does not match its bytes");
    }
    g_autofree char *name = jm_bytes_text(tensor.name);
    gboolean packed = g_hash_table_contains(walk->packed, name);
    gboolean index = jm_precision_is_integer(precision) && jm_precision_bits(precision) > 16;
    gboolean scale = g_str_has_suffix(name, "_scale") || g_str_has_suffix(name, "_zero_point");
    gboolean counted =
        !packed && !index && !scale && tensor.elements > 1 && !g_str_equal(precision->name, "bool");
    jm_tally_add(walk->tally, packed ? "packed" : precision->name, counted ? tensor.elements : 0,
                 bytes);
}

static void add_sparse(Walk *walk, JmBytes message) {
    for (Field field; next(walk, &message, &field);)
        if (field.id == SPARSE_VALUES || field.id == SPARSE_INDICES)
            add_tensor(walk, field.bytes);
}

/* Such a node holds K x N weights in its second input; the next two are scales and zero points. */
static void add_packed(Walk *walk, JmBytes node) {
    guint64 weights = 1, inputs = 0;
    gboolean first_use = FALSE;
    for (Field field; next(walk, &node, &field);) {
        if (field.id == NODE_INPUT && ++inputs >= 2 && inputs <= 4) {
            gboolean added = g_hash_table_add(walk->packed, jm_bytes_text(field.bytes));
            first_use = inputs == 2 ? added : first_use;
        } else if (field.id == NODE_ATTRIBUTE) {
            JmBytes name = find(walk, field.bytes, ATTRIBUTE_NAME).bytes;
            if (jm_bytes_are(name, "K") || jm_bytes_are(name, "N"))
                weights = jm_times(weights, find(walk, field.bytes, ATTRIBUTE_INT).number);
        }
    }
    if (!walk->error && g_hash_table_size(walk->packed) > JM_MAX_TENSORS)
        jm_model_refuse(&walk->error, "it is over the limit of %d tensors", JM_MAX_TENSORS);
    jm_tally_add(walk->tally, "packed", first_use ? weights : 0, 0);
}

static void add_graph(Walk *walk, JmBytes graph, unsigned depth);

static void add_node(Walk *walk, JmBytes node, unsigned depth) {
    if (jm_bytes_are(find(walk, node, NODE_OP).bytes, "MatMulNBits"))
        add_packed(walk, node);
    for (Field attribute, field = {0}; next(walk, &node, &attribute);)
        while (attribute.id == NODE_ATTRIBUTE && next(walk, &attribute.bytes, &field)) {
            if (field.id == ATTRIBUTE_TENSOR || field.id == ATTRIBUTE_TENSORS)
                add_tensor(walk, field.bytes);
            else if (field.id == ATTRIBUTE_SPARSE || field.id == ATTRIBUTE_SPARSES)
                add_sparse(walk, field.bytes);
            else if (field.id == ATTRIBUTE_GRAPH || field.id == ATTRIBUTE_GRAPHS)
                add_graph(walk, field.bytes, depth + 1);
        }
}

static void add_nodes(Walk *walk, JmBytes message, guint64 id, unsigned depth) {
    for (Field field; next(walk, &message, &field);)
        if (field.id == id)
            add_node(walk, field.bytes, depth);
}

/* Nodes come first, because they tell which initializers are packed. */
static void add_graph(Walk *walk, JmBytes graph, unsigned depth) {
    if (depth > MAX_DEPTH)
        jm_model_refuse(&walk->error, "its graphs nest deeper than the limit of %d", MAX_DEPTH);
    add_nodes(walk, graph, GRAPH_NODE, depth);
    for (Field field; next(walk, &graph, &field);) {
        if (field.id == GRAPH_INITIALIZER)
            add_tensor(walk, field.bytes);
        else if (field.id == GRAPH_SPARSE)
            add_sparse(walk, field.bytes);
    }
}

gboolean jm_onnx_read(JmTally *tally, JmBytes file, const char *path, GError **error) {
    g_autoptr(GHashTable) packed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) external = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Walk walk = {tally, path, packed, external};
    tally->approximate = TRUE;
    for (Field field; next(&walk, &file, &field);) {
        if (field.id == MODEL_GRAPH)
            add_graph(&walk, field.bytes, 0);
        else if (field.id == MODEL_FUNCTION)
            add_nodes(&walk, field.bytes, FUNCTION_NODE, 0);
    }
    if (tally->parameters > tally->bytes * 8)
        tally->uncounted = "the graph's nodes claim more weights than it holds";
    if (walk.error)
        g_propagate_error(error, walk.error);
    return !walk.error;
}
