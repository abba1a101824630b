import { hash } from "node:crypto";
import { crc32 } from "node:zlib";

export const sha256 = (content: Uint8Array | string): string => hash("sha256", content);

/** For names and digests, where 64 bits are plenty. */
export const shortHash = (text: string): string => sha256(text).slice(0, 16);

export const checksum = (content: Uint8Array | string): string => crc32(content).toString(16).padStart(8, "0");
