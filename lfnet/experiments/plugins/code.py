"""The part of a file that one function depends on, so that edits elsewhere leave its results be."""

import ast

# Code that mentions these can reach any name of its module.
_INTROSPECTION = {"globals", "vars", "eval", "exec", "__name__", "__file__"}


def relevant_code(source: bytes, name: str) -> bytes:
    """The statements that define `name`, those that they use in turn, and all that may act on them.

    Comments and layout are left out.
    """
    try:
        statements = [each for each in ast.parse(source).body if not _inert(each)]
    except (SyntaxError, ValueError):  # an entry point in a compiled module
        return source
    own = {each.name for each in statements if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    defined = [_defined(each, own) for each in statements]
    needed, kept = {name.partition(".")[0]}, set[int]()
    while new := {i for i, names in enumerate(defined) if not names or names & needed} - kept:
        kept |= new
        needed |= {name for position in new for name in _names(statements[position])}
    if needed & _INTROSPECTION:
        return source
    return "\n".join([name, *(ast.unparse(statements[i]) for i in sorted(kept))]).encode()


def _inert(statement: ast.stmt) -> bool:
    """A docstring, or the block that runs only in a script."""
    if isinstance(statement, ast.If):
        return ast.unparse(statement.test) == "__name__ == '__main__'" and not statement.orelse
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _defined(statement: ast.stmt, own: set[str]) -> set[str]:
    """The names that a statement binds, or none if it may do more than that."""
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            registers = any(_names(each) & own for each in statement.decorator_list)
            return set() if registers else {statement.name}
        case ast.Import() | ast.ImportFrom():
            return {(each.asname or each.name).partition(".")[0] for each in statement.names} - {
                "*"
            }
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
            return set() if calls else {name}
    return set()


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
