/** Whether a path is, or lies in, something that a tool makes again, whether or not Git ignores it. */
export function isRebuilt(path: string): boolean {
  return /(?:^|\/)(?:node_modules|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.venv|\.tox|\.next|\.DS_Store)(?:\/|$)|\.pyc$/.test(
    path,
  );
}

/** Whether a path's name is one that builds commonly write to. It decides only where the folder cannot be told. */
export function looksBuilt(path: string): boolean {
  return isRebuilt(path) || /(?:^|\/)(?:dist|build|target|coverage)\/?$/.test(path);
}
