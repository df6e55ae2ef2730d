/* The syntax tree of a script. It records what was written, and resolves no name. */
#pragma once

#include "data/vec.h"

typedef struct tr_ast tr_ast;
typedef TR_LIST(const tr_ast *) tr_asts;

typedef enum tr_operator {
    TR_ADD,
    TR_SUBTRACT,
    TR_MULTIPLY,
    TR_DIVIDE,
    TR_MODULO,
    TR_EQUAL,
    TR_NOT_EQUAL,
    TR_LESS,
    TR_LESS_OR_EQUAL,
    TR_GREATER,
    TR_GREATER_OR_EQUAL,
} tr_operator;

typedef enum tr_ast_kind {
    TR_AST_CONSTANT,    /* `constant`; null is a null bytearray */
    TR_AST_NAME,        /* `name`, which may hold `::` */
    TR_AST_POSITION,    /* $`index` */
    TR_AST_STAR,        /* only as a whole item, argument or key */
    TR_AST_RANGE,       /* likewise; args[0] .. args[1], names or positions, NULL if left open */
    TR_AST_MEMBERS,     /* args[0].args[1], or args[0].(args[1], ...); names or positions */
    TR_AST_LOOKUP,      /* args[0]#`constant` */
    TR_AST_CALL,        /* `name`(args) */
    TR_AST_TUPLE,       /* (args); also a lone literal in parentheses, as in Pig */
    TR_AST_BAG,         /* {args} */
    TR_AST_MAP,         /* [key, value, ...] */
    TR_AST_MAP_LITERAL, /* ['key'#value, ...], with keys and values alternating in args */
    TR_AST_CAST,        /* (`type`)args[0] */
    TR_AST_NEGATE,      /* -args[0] */
    TR_AST_ARITHMETIC,  /* args[0] `op` args[1] */
    TR_AST_COMPARE,     /* args[0] `op` args[1] */
    TR_AST_MATCHES,     /* args[0] MATCHES args[1] */
    TR_AST_IN,          /* args[0] IN (args[1], ...) */
    TR_AST_IS_NULL,     /* args[0] IS NULL; IS NOT NULL is a NOT around this */
    TR_AST_NOT,         /* NOT args[0] */
    TR_AST_AND,         /* two or more args */
    TR_AST_OR,          /* two or more args */
    TR_AST_CASE,        /* condition, result, ... and then any ELSE result; also `c ? a : b` */
    TR_AST_CASE_OF,     /* the value; then candidate, result, ... and then any ELSE result */
} tr_ast_kind;

struct tr_ast {
    tr_ast_kind kind;
    tr_position position;
    tr_asts args;
    const char *name;
    uint32_t index;
    tr_operator op;
    const tr_vec *constant;
    const tr_type *type;
};

/* In a written type, what is left unsaid is a bytearray: `x` is a bytearray, `tuple()` is
 * tr_type_text_row(), `bag{}` is a bag of those, and `map[]` is a map of bytearrays. */
typedef struct tr_ast_schema {
    const tr_type *tuple; /* NULL without AS; `AS x` is a tuple of one field */
    tr_position position;
} tr_ast_schema;

typedef struct tr_ast_item {
    const tr_ast *value;
    bool is_flattened;
    tr_ast_schema as;
} tr_ast_item;

typedef struct tr_ast_sort_key {
    const tr_ast *column; /* a name, position, star or range */
    bool is_descending;
} tr_ast_sort_key;

/* A function with constructor arguments, after USING or DEFINE. */
typedef struct tr_ast_using {
    const char *name; /* NULL if there is none */
    tr_strings options;
    tr_position position;
} tr_ast_using;

typedef struct tr_statement tr_statement;

/* A larger PARALLEL counts as this. */
enum { TR_MAX_PARALLEL = 65536 };
typedef TR_LIST(const tr_statement *) tr_statements;

/* What an operator reads. */
typedef struct tr_ast_input {
    tr_position position;
    const char *alias;             /* "@" for the previous relation; NULL if inline or nested */
    const tr_statement *statement; /* an inline operator in parentheses */
    const tr_ast *bag;             /* in a FOREACH block: an expression */
    tr_asts keys;                  /* after BY, with `(a, b)` as two keys; none for ALL */
    bool is_inner;                 /* COGROUP's INNER */
} tr_ast_input;

typedef struct tr_ast_branch {
    tr_position position;
    const char *alias;
    const tr_ast *condition; /* NULL for OTHERWISE */
    bool takes_nulls;        /* OTHERWISE ALL */
} tr_ast_branch;

/* One CUBE(...) or ROLLUP(...) of a CUBE statement. */
typedef struct tr_ast_cube {
    tr_asts dimensions;
    bool is_rollup;
} tr_ast_cube;

/* A macro's definition or call. */
typedef struct tr_ast_macro {
    const char *name;
    tr_strings arguments;
    tr_strings results;
    const char *body;
    tr_position body_position;
} tr_ast_macro;

/* Another script, and the parameters that it gets. */
typedef struct tr_script_call {
    const char *path; /* NULL if there is none */
    tr_strings assignments;
    tr_strings parameter_files;
} tr_script_call;

typedef enum tr_command {
    TR_COMMAND_ALIASES,
    TR_COMMAND_CAT,
    TR_COMMAND_CD,
    TR_COMMAND_CLEAR,
    TR_COMMAND_COPY,
    TR_COMMAND_EXEC, /* `script`; without one, this and RUN run the waiting STOREs */
    TR_COMMAND_FS,
    TR_COMMAND_HELP,
    TR_COMMAND_HISTORY,
    TR_COMMAND_KILL,
    TR_COMMAND_LS,
    TR_COMMAND_MKDIR,
    TR_COMMAND_MOVE,
    TR_COMMAND_PWD,
    TR_COMMAND_QUIT,
    TR_COMMAND_REGISTER,
    TR_COMMAND_RM,
    TR_COMMAND_RMF,
    TR_COMMAND_RUN,
    TR_COMMAND_SH,              /* `text` is the line for the shell */
    TR_COMMAND_SHOW_PROPERTIES, /* SET without a value */
} tr_command;

typedef enum tr_statement_kind {
    TR_STATEMENT_LOAD,    /* `path`, `using`, `as` */
    TR_STATEMENT_FILTER,  /* `value` is the condition */
    TR_STATEMENT_FOREACH, /* `block`, `items` */
    TR_STATEMENT_GROUP,   /* also COGROUP; `hint` */
    TR_STATEMENT_JOIN,    /* `keeps_left`, `keeps_right`, `hint` */
    TR_STATEMENT_CROSS,
    TR_STATEMENT_ORDER, /* `sort_keys` */
    TR_STATEMENT_DISTINCT,
    TR_STATEMENT_LIMIT,  /* `value` is the count */
    TR_STATEMENT_UNION,  /* `is_by_name` */
    TR_STATEMENT_RANK,   /* `sort_keys`, `is_dense` */
    TR_STATEMENT_CUBE,   /* `cubes` */
    TR_STATEMENT_SAMPLE, /* `value` is the share of rows */
    TR_STATEMENT_ASSERT, /* `value` is the condition, `text` the message or NULL */
    TR_STATEMENT_ALIAS,  /* `a = b;` */
    TR_STATEMENT_VALUE,  /* in a block: `a = value;` */
    TR_STATEMENT_SPLIT,  /* `branches` */
    TR_STATEMENT_STORE,  /* `path`, `using` */
    TR_STATEMENT_DUMP,
    TR_STATEMENT_DESCRIBE,   /* the input's alias may be `outer::inner` */
    TR_STATEMENT_EXPLAIN,    /* with no input: the waiting STOREs; `script`, and `path` for -out */
    TR_STATEMENT_DEFINE,     /* `alias` names `using` */
    TR_STATEMENT_SET,        /* `alias` is the property, `text` its value */
    TR_STATEMENT_COMMAND,    /* `command`, `words` */
    TR_STATEMENT_IMPORT,     /* `path`; this and the next two are gone after expansion */
    TR_STATEMENT_MACRO,      /* `macro` */
    TR_STATEMENT_MACRO_CALL, /* `macro`, without a body */
} tr_statement_kind;

struct tr_statement {
    tr_statement_kind kind;
    tr_position position;
    const char *alias;   /* what the result is called; NULL if nothing */
    const char *written; /* at the top level: its text after substitution, with no semicolon */
    TR_LIST(tr_ast_input) inputs;

    const char *path;
    const char *text;
    tr_ast_using using;
    tr_ast_schema as;
    const tr_ast *value;
    tr_statements block;
    TR_LIST(tr_ast_item) items;
    TR_LIST(tr_ast_sort_key) sort_keys;
    TR_LIST(tr_ast_branch) branches;
    uint32_t parallel; /* after PARALLEL; 0 if none */
    const char *hint;  /* after USING, in lower case; NULL if none */
    bool keeps_left;
    bool keeps_right;
    bool is_by_name;
    bool is_dense;
    TR_LIST(tr_ast_cube) cubes;
    tr_command command;
    tr_strings words;
    tr_script_call script;
    tr_ast_macro macro;
};
