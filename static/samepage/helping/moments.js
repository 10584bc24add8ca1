// From "2027-01-08 14:30", or either half of it, to the text that a field expects.
import { Fault, jQueries } from "./fields.js";

const NUMERIC = /^(\d\d?|dd|mm)([./-])(\d\d?|dd|mm)\2(?:\d{4}|yyyy)/i;

// A placeholder such as "dd/mm/yyyy", or a value such as "25/12/2026", shows the order.
function byExample(control, day) {
  const [year, month, date] = day.split("-");
  const [, first, joint, second] = NUMERIC.exec(control.placeholder) ?? NUMERIC.exec(control.value) ?? [];
  if (/dd/i.test(first) || first > 12 || joint === ".") return [date, month, year].join(joint);
  if (/dd/i.test(second) || second > 12) return [month, date, year].join(joint);
  // Django reads this in every language.
  return day;
}

function byPicker(control, moment, day, time) {
  if (control._flatpickr) return control._flatpickr.formatDate(moment, control._flatpickr.config.dateFormat);
  if (window.get_format && moment.strftime && control.matches(".vDateField, .vTimeField")) {
    return moment.strftime(get_format(day ? "DATE_INPUT_FORMATS" : "TIME_INPUT_FORMATS")[0]);
  }
  for (const $ of day ? jQueries() : []) {
    if ($.datepicker && $(control).data("datepicker")) {
      return [$.datepicker.formatDate($(control).datepicker("option", "dateFormat"), moment), time].filter(Boolean).join(" ");
    }
  }
}

export function writeMoment(control, text) {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)? ?([\d:]+)?$/.exec(text) ?? [];
  if (!day && !time) throw new Fault("rejected");
  if (control.type !== "text") return [day, time].filter(Boolean).join("T");
  const moment = new Date(`${day ?? "2000-01-01"}T${time ?? "00:00"}`);
  return byPicker(control, moment, day, time) ?? [day && byExample(control, day), time].filter(Boolean).join(" ");
}
