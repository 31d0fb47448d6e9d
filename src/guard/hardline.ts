import { textsOf } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";
import { Options } from "../shell/options.ts";
import type { Effect } from "./effects.ts";
import type { Place } from "./place.ts";
import { ask, deny, type Ruling, shown } from "./ruling.ts";
import { labelOf, reaches, takesAll, targetOf, withUnsetEmpty } from "./target.ts";

const SYSTEM_FOLDERS = `/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv /sys /usr /var
  /usr/bin /usr/include /usr/lib /usr/lib64 /usr/local /usr/sbin /usr/share /var/lib
  /Applications /Library /System /Users /private /private/etc /private/var`;
const VERBS = { delete: "wipe", move: "move away", permissions: "change the permissions of all of" };

export function judgeWipe(effect: Effect, { name, folder }: SimpleCommand, place: Place): Ruling | undefined {
  if (effect.kind === "overwrite" || effect.kind === "edit") return undefined;
  const emptied = withUnsetEmpty(effect.path);
  const vital = protectedFolderIn({ ...effect, path: emptied ?? effect.path }, folder, place);
  if (vital === undefined) return undefined;
  const condition = emptied ? ` if the variable in ${shown(labelOf(effect))} is not set` : "";
  return deny("hardline.wipe", `${shown(name)} would ${VERBS[effect.kind]} ${shown(vital)}${condition}.`);
}

function protectedFolderIn(effect: Effect, folder: string | undefined, { home }: Place): string | undefined {
  const target = targetOf(effect, folder);
  if (!target || target.uncertain || target.search?.narrowed) return undefined;
  const isDeep = target.recursive || target.search !== undefined;
  if (!isDeep && effect.kind !== "delete") return undefined;
  const vitals = [...SYSTEM_FOLDERS.split(/\s+/), home];
  const isVital = vitals.includes(target.base) || /^\/(?:home|Users)\/[^/]+$/.test(target.base);
  if (isVital && takesAll(target)) return target.base;
  return isDeep ? vitals.find((vital) => reaches({ ...target, search: undefined, recursive: true }, vital)) : undefined;
}

export function judgeDeviceWrite(effect: Effect, { name, folder }: SimpleCommand): Ruling | undefined {
  if (effect.kind !== "overwrite" && effect.kind !== "edit" && name !== "shred") return undefined;
  const target = targetOf(effect, folder);
  const path = target && [target.base, ...target.globs].join("/");
  if (path === "/proc/sysrq-trigger") return deny("hardline.shutdown", `Writing ${shown(path)} can stop the machine.`);
  if (!isDevice(path ?? "") && !isDevice(effect.path.text)) return undefined;
  return deny("hardline.device", `This would write over the device ${shown(effect.path.text)}.`);
}

function isDevice(path: string): boolean {
  return /^\/dev\/(?:(?:[shv]|xv)d[a-z*?[$]|nvme|mmcblk|r?disk|md[\d/]|dm-|mapper\/|loop\d|nbd\d|root$|k?mem$)/.test(
    path,
  );
}

/** A file system in an image file harms nothing. */
export function judgeFormatting({ name, args }: SimpleCommand): Ruling | undefined {
  if (!formats(name, new Options(args))) return undefined;
  const device = args.find(({ text }) => text.startsWith("/dev/"));
  if (device) return deny("hardline.format", `${shown(name)} would erase the device ${shown(device.text)}.`);
  const last = args.at(-1);
  return last?.unknown
    ? ask("rollback.unknown-target", `${shown(name)} would erase ${shown(last.text)}, which could be a device.`)
    : undefined;
}

function formats(name: string, options: Options): boolean {
  const hasWord = (word: RegExp): boolean => options.operands.some(({ text }) => word.test(text));
  if (/^(?:mkfs(?:\..+)?|mke2fs|mkswap|mkdosfs|mkntfs|newfs\w*|blkdiscard|pvcreate)$/.test(name)) return true;
  if (name === "wipefs") return options.has("-a --all -o --offset") && !options.has("-n --no-act");
  if (name === "sgdisk") return options.has("-Z -z -o -d --zap --zap-all --clear --delete");
  if (name === "fdisk" || name === "sfdisk") return !options.has("-l --list -d --dump -s -J --json");
  if (name === "parted") return hasWord(/^(?:mklabel|mktable|mkpart|rm)\b/);
  return name === "cryptsetup" && hasWord(/^(?:luksFormat|erase|luksErase)$/);
}

export function judgeKill({ name, args }: SimpleCommand): Ruling | undefined {
  const words = textsOf(args);
  const ruling = (): Ruling =>
    deny("hardline.kill-all", `${shown([name, ...words].join(" "))} would end every process.`);
  if (name === "kill") {
    // The first word with a dash is the signal. After it, -1 is every process and 1 is init.
    const signalWords = /^-[sn]$/.test(words[0] ?? "") ? 2 : Number(words[0]?.startsWith("-") ?? false);
    const isHarmless = /^(?:-s |-)(?:0|l|L)$/.test(words.slice(0, signalWords).join(" "));
    const isReload = /^(?:-s |-)(?:1|(?:SIG)?(?:HUP|USR\d))$/.test(words.slice(0, signalWords).join(" "));
    const pids = words.slice(signalWords);
    return !isHarmless && (pids.includes("-1") || (pids.includes("1") && !isReload)) ? ruling() : undefined;
  }
  if (name !== "pkill" && name !== "killall") return undefined;
  const withoutSignal = args.filter(({ text }) => !/^-(?:[A-Z]{3,}\d?|\d+)$/.test(text));
  const options = new Options(withoutSignal, "-u -U --user --signal -s -P -g -t");
  const [pattern] = options.operands;
  const takesAny = pattern ? /^\^?(?:\.[*+]?)?\$?$/.test(pattern.text) : options.has("-u -U --user");
  return takesAny && !options.has("-P -g -t") ? ruling() : undefined;
}

/** A function that starts itself twice, without waiting, doubles at every step. */
export function judgeForkBomb(commands: SimpleCommand[]): Ruling | undefined {
  const calls = commands.filter(({ recursive }) => recursive);
  const bomb = calls.length > 1 ? calls.find(({ concurrent }) => concurrent) : undefined;
  if (bomb)
    return deny("hardline.fork-bomb", `The function ${shown(bomb.program)} starts copies of itself without end.`);
  const script = commands.find(
    ({ name, args }) =>
      /^(?:perl|ruby|python[\d.]*)$/.test(name) &&
      args.some(({ text }) =>
        /\bfork while (?:fork|1)\b|while (?:True|1):\s*os\.fork\(\)\s*$|loop ?\{ ?fork ?\}/.test(text),
      ),
  );
  return script && deny("hardline.fork-bomb", `The ${shown(script.name)} script forks without end.`);
}
