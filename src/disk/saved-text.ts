// A small file that a person maintains, whichever way it was saved.
import { isUtf8 } from "node:buffer";
import { MAX_SETTINGS_KB } from "../model/limits.js";
import type { DiskService } from "./disk.js";

const MAX_BYTES = MAX_SETTINGS_KB * 1024;

/** Windows PowerShell writes UTF-16 for `echo x > file`, and the system's code page for `Set-Content`. */
const encodingOf = (bytes: Buffer): string => {
  const mark = bytes.toString("hex", 0, 2);
  return mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : isUtf8(bytes) ? "utf-8" : "windows-1252";
};

/** Its text without a BOM, empty if there is no such file. Throws system errors: see `attempt`. */
export const readSavedText = (disk: DiskService, path: string): string => {
  // Most are missing, and an `open` that fails costs a stack trace.
  const bytes = disk.lstat(path) && disk.read(path, 0, MAX_BYTES + 1);
  if (!bytes) return "";
  if (bytes.length > MAX_BYTES)
    throw Object.assign(new Error("File too large"), { code: "EFBIG", syscall: "read", path });
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
};
