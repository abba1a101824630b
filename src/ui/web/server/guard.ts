// Who may talk to the server, and what a browser may do with its answers. Pure.
import { timingSafeEqual } from "node:crypto";

export const LOOPBACK = "127.0.0.1";

export const SECURITY_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy allowed, the browser refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** A foreign Host is a DNS name that was pointed at this machine. Any port will do, so that the page can be forwarded. */
export const isOwnOrigin = ({ host = "", origin }: Readonly<Record<string, string | undefined>>): boolean =>
  /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) && (origin === undefined || origin === `http://${host}`);

/** A secret is the first part of the path. A cookie would also be sent to every other port of this machine. */
export const carries = (url: string, secret: string): boolean => {
  const wanted = Buffer.from(`/${secret}/`);
  const given = Buffer.from(url).subarray(0, wanted.length);
  return given.length === wanted.length && timingSafeEqual(given, wanted);
};
