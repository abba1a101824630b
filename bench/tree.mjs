// A seeded project of source-like files: about 4 KB each, ten to a folder, six folders to a folder.
import fs from "node:fs";
import path from "node:path";

const WORDS = "user order item total index value name list cache state event token parse load save find".split(" ");

const folderOf = (n) => (n === 0 ? "" : `${folderOf(Math.floor((n - 1) / 6))}d${(n - 1) % 6}/`);

export const fileAt = (n) => `${folderOf(Math.floor(n / 10))}f${n % 10}.ts`;

export const contentOf = (seed) => {
  let state = seed;
  const next = (below) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % below;
  const name = () => `${WORDS[next(16)]}_${WORDS[next(16)]}`;
  const line = () => `export const ${name()} = (${name()}: number) => ${name()}(${name()}, ${next(1000)});\n`;
  return `// ${seed}\n${Array.from({ length: 20 + next(58) }, line).join("")}`;
};

export const makeTree = (root, files) => {
  const anHourAgo = new Date(Date.now() - 3600_000);
  for (let n = 0; n < files; n++) {
    const file = path.join(root, fileAt(n));
    if (n % 10 === 0) fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, contentOf(n));
    fs.utimesSync(file, anHourAgo, anHourAgo);
  }
};
