import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../common/input-error.js";
import { joinProfiles } from "../profile/profile.js";
import { missingParts, whyReadingDiffers, whyRecipesDiffer } from "./fit.js";
import { mergeProvenance } from "./provenance.js";
import type { Stored } from "./stored.js";

type Named = Stored & { path: string };

function whyUnlike(a: Stored, b: Stored): string | undefined {
  return (
    whyRecipesDiffer(a.recipe, b.recipe) ??
    whyReadingDiffers(a.readOptions, { ...a.readOptions, clock: b.readOptions.clock }) ??
    (isDeepStrictEqual(a.definitions, b.definitions) ? undefined : "with other scores of your own")
  );
}

/** Numbered parts in their order, all of them once each; other profiles as they were given. */
function inOrder(profiles: Named[]): Named[] {
  const numbered = profiles.find(({ parts }) => parts)?.parts;
  if (!numbered) return profiles;
  const stranger = profiles.find(({ parts }) => parts?.of !== numbered.of || parts.count !== numbered.count);
  if (stranger) throw new InputError(`${stranger.path} is not one of the same ${numbered.count} parts as the others.`);
  const missing = missingParts({
    ...profiles[0],
    parts: { ...numbered, held: profiles.flatMap(({ parts }) => parts?.held ?? []) },
  });
  if (missing.length > 0) throw new InputError(`Part ${missing.join(", ")} of ${numbered.count} is missing.`);
  return profiles.toSorted((a, b) => (a.parts?.held[0] ?? 0) - (b.parts?.held[0] ?? 0));
}

/** The same file in two profiles would count its rows twice. */
function checkDisjoint(profiles: Named[]): void {
  const holders = new Map<string, Named>();
  for (const stored of profiles) {
    const keys =
      stored.parts?.held.map((part) => `part ${part}`) ??
      stored.provenance.flatMap(({ files }) => files.map(({ path }) => path));
    for (const key of keys) {
      const other = holders.get(key);
      if (other && other !== stored && isDeepStrictEqual(other.readOptions, stored.readOptions)) {
        throw new InputError(`${other.path} and ${stored.path} both hold ${key}.`);
      }
      holders.set(key, stored);
    }
  }
}

/** Joins the blocks of profiles that were made alike. */
export function mergeStored(given: Named[]): Stored {
  const profiles = inOrder(given);
  checkDisjoint(profiles);
  const [{ path: firstPath, ...first }] = profiles;
  for (const other of profiles) {
    const why = whyUnlike(other, first);
    if (why) throw new InputError(`Unlike ${firstPath}, ${other.path} was made ${why}.`);
  }
  return {
    ...first,
    instrument: profiles.every(({ instrument }) => instrument === first.instrument) ? first.instrument : undefined,
    devices: first.devices && [...new Set(profiles.flatMap(({ devices = [] }) => devices))],
    levels: Math.min(...profiles.map(({ levels }) => levels)),
    hasMessages: profiles.some(({ hasMessages }) => hasMessages),
    notes: [...new Set(profiles.flatMap(({ notes }) => notes))],
    provenance: mergeProvenance(profiles.flatMap(({ provenance }) => provenance)),
    parts: undefined,
    profile: joinProfiles(profiles.map(({ profile }) => profile)),
  };
}
