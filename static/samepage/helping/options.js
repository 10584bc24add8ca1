// From the labels on a card to a field's own options, which a look-up may first have to fetch.
import { choiceText, optionText } from "../pages/values.js";
import { Fault, jQueries, stateOf } from "./fields.js";

const PATIENCE_MS = 8000;
const BETWEEN = /,? and |, ?/i;

const wordsOf = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const labelOf = (option) => (option.type ? choiceText(option) : optionText(option));
const ownOptions = (group) => [...(group[0].options ?? group)].filter((option) => !option.matches(":disabled"));

function theOne(found) {
  if (found.length === 1) return found[0];
  throw new Fault(found.length ? "ambiguous" : "absent");
}

// Through select2 itself, so that the request is the one that typing would make, with the user's own rights.
function fetched(select2, term) {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Fault("unreachable")), PATIENCE_MS);
    select2.dataAdapter.query({ term }, ({ results, pagination }) => {
      // A result that would create a record is no option.
      const items = results.flatMap((item) => item.children ?? item).filter((item) => !item.disabled && !item.create_id);
      resolve({ options: items.map(({ text, id }) => new Option(text, id)), hasMore: Boolean(pagination?.more) });
    });
  });
}

// The option with just these words, or else the only one that has them all.
function matching({ options, hasMore }, term) {
  const wanted = wordsOf(term);
  const exact = options.filter((option) => wordsOf(labelOf(option)).join(" ") === wanted.join(" "));
  const partial = options.filter((option) => wanted.length && wanted.every((word) => wordsOf(labelOf(option)).includes(word)));
  if (!exact.length && hasMore) throw new Fault("ambiguous");
  return theOne(exact.length ? exact : partial);
}

async function search(group, term, how) {
  const select2 = jQueries().map(($) => $(group[0]).data("select2")).find(Boolean);
  if (how === "remove") return matching({ options: stateOf(group) }, term);
  return matching(select2?.options.get("ajax") ? await fetched(select2, term) : { options: ownOptions(group) }, term);
}

async function searchAll(group, text, how, takesSeveral) {
  try {
    return [await search(group, text, how)];
  } catch (error) {
    if (error.code !== "absent" || !takesSeveral || !BETWEEN.test(text)) throw error;
  }
  // In turn, because select2 drops a request when it makes the next.
  const found = [];
  for (const term of text.split(BETWEEN)) found.push(await search(group, term, how));
  return found;
}

export async function optionsFor(group, { way, parts, how }) {
  const takesSeveral = group[0].multiple || group[0].type === "checkbox";
  let wanted;
  if (way === "choose") wanted = parts.map((part) => theOne(ownOptions(group).filter((option) => labelOf(option) === part)));
  else {
    const named = await searchAll(group, parts[0], how, takesSeveral);
    const others = stateOf(group).filter(({ value }) => !named.some((option) => option.value === value));
    wanted = { set: named, add: takesSeveral ? [...others, ...named] : named, remove: others }[how];
  }
  if (wanted.length || takesSeveral) return wanted;
  const blank = ownOptions(group).find(({ value }) => !value);
  // A look-up and a set of radio buttons can be empty without an option for that.
  if (!blank && group[0].options && !group[0].matches(".select2-hidden-accessible")) throw new Fault("absent");
  return blank ? [blank] : [];
}
