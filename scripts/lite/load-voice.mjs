// Joins the VOICE.md files that apply to a folder, broad to specific. Copy it; it needs nothing.
// It does not parse, merge or validate them, so it suits contracts of plain Markdown.
// Usage: node load-voice.mjs [START]
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const NAMES = ["VOICE.override.md", "VOICE.md", ".voice/VOICE.override.md", ".voice/VOICE.md"];
const ROOT_MARKERS = [".voicemd-root", ".git", ".hg", ".svn"];
const PROJECT_FILES = ["pyproject.toml", "package.json", "go.mod", "Cargo.toml"];
const FOR_PEOPLE = "chat message email document report summary explanation ui_copy spoken speech".split(" ");

/** @type {(place: string) => boolean} */
const isFile = (place) => fs.existsSync(place) && fs.statSync(place).isFile();

/** @type {(place: string) => boolean} */
function isLink(place) {
  try {
    return fs.lstatSync(place).isSymbolicLink();
  } catch {
    return false;
  }
}

/**
 * A folder, and each above it.
 * @type {(folder: string) => string[]}
 */
const upwards = (folder) => (path.dirname(folder) === folder ? [folder] : [folder, ...upwards(path.dirname(folder))]);

/** @type {(folders: string[]) => string | undefined} */
const marked = (folders) =>
  folders.find((it) => ROOT_MARKERS.some((name) => fs.existsSync(path.join(it, name)))) ??
  folders.find((it) => PROJECT_FILES.some((name) => isFile(path.join(it, name))));

/** @type {(start: string) => string} */
function findRoot(start) {
  const line = upwards(start);
  // A marker that only a link reveals must not move the project's edge.
  const aboveLink = line.some(isLink) ? line.slice(line.findIndex(isLink) + 1) : [];
  const found = marked(aboveLink) ?? marked(line) ?? marked(upwards(fs.realpathSync(start)));
  return fs.realpathSync(process.env.VOICE_MD_ROOT || (found ?? start));
}

/** @type {(place: string, root: string) => string} */
function confined(place, root) {
  const real = fs.realpathSync(place);
  if (!upwards(real).includes(root)) throw new Error(`${place} leads outside the project, ${root}`);
  return real;
}

/**
 * The files that apply. It throws if one of them may not be read.
 * @type {(start?: string) => string[]}
 */
export function discover(start = ".") {
  const place = isFile(start) ? path.dirname(path.resolve(start)) : path.resolve(start);
  const root = findRoot(place);
  const line = upwards(confined(place, root));
  return line.slice(0, line.indexOf(root) + 1).reverse().flatMap((folder) => {
    const chosen = NAMES.map((name) => path.join(folder, name)).find((it) => isLink(it) || isFile(it));
    if (chosen === undefined) return [];
    const real = confined(chosen, root);
    if (real.split(path.sep).some((part) => /^\.env(\.|$)/i.test(part))) {
      throw new Error(`${chosen} leads to a .env file, which may hold secrets`);
    }
    if (!isFile(real)) throw new Error(`${chosen} does not lead to a file`);
    return [real];
  });
}

/**
 * Their text. It throws if there is none.
 * @type {(start?: string) => string}
 */
export function loadVoice(start = ".") {
  const texts = discover(start).map((file) => {
    const bytes = fs.readFileSync(file);
    if (!isUtf8(bytes)) throw new Error(`${file} is not UTF-8; save it as that`);
    return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  });
  if (texts.length === 0) throw new Error(`no VOICE.md applies to ${start}`);
  return texts.map((text) => text.replace(/^[ \t\n]+|(?<![ \t\n])[ \t\n]+$/g, "")).join("\n\n");
}

/**
 * Whether this kind of output is for people. It does not read the contract's own settings.
 * @type {(outputKind: string, options?: {exactOutput?: boolean, enabled?: boolean}) => boolean}
 */
export function shouldApply(outputKind, { exactOutput = false, enabled = true } = {}) {
  return enabled && !exactOutput && FOR_PEOPLE.includes(outputKind.trim().toLowerCase());
}

if (isFile(process.argv[1] ?? "") && fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  try {
    process.stdout.write(`${loadVoice(process.argv[2])}\n`);
  } catch (error) {
    console.error(`error: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
