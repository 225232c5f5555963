/** Bad usage or bad input. The message is one line that names the file, the place and the mend. */
export class InputError extends Error {
  override name = "InputError";
}

const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: "no such file or folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EISDIR: "it is a folder",
  ENOTDIR: "part of the path is not a folder",
  ELOOP: "its links go round in a circle",
  EEXIST: "it already exists",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file size limit is reached",
  EROFS: "the file system is read-only",
};

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function describeError(error: unknown): string {
  return SYSTEM_ERRORS[errorCode(error) ?? ""] ?? (error instanceof Error ? error.message : String(error));
}

/** Runs a file operation, and turns a system error into one that a person can act on. */
export function withFile<T>(file: string, verb: "read" | "write", operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if (!errorCode(error)) throw error;
    const mend = verb === "read" ? "Check the path." : "Choose another path.";
    throw new InputError(`${file}: cannot ${verb}: ${describeError(error)}. ${mend}`);
  }
}

/** For a look at the disk, where what cannot be seen counts as absent. */
export function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** One input that cannot be read must not hide the others. */
export function skipping<T>(read: () => T, onError: (error: InputError) => void): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    onError(error);
    return undefined;
  }
}
