import { deviceLocales, type Language, useLanguage } from './catalogue';

type Moment = string | number | Date;

const CLOCK_STEP = 15;
const UNITS = [
  { size: 86_400, unit: 'day' },
  { size: 3600, unit: 'hour' },
  { size: 60, unit: 'minute' },
  { size: 1, unit: 'second' },
] as const;

/** A formatter costs far more to make than to use, so each is made once, when first needed. */
function keeping<Options, Formatter>(Make: new (locale: string, options: Options) => Formatter, locale: string) {
  const kept: Record<string, Formatter> = {};
  return (options: Options) => (kept[JSON.stringify(options)] ??= new Make(locale, options));
}

export function formatsFor(locale: string) {
  const [moments, numbers] = [keeping(Intl.DateTimeFormat, locale), keeping(Intl.NumberFormat, locale)];
  const [lists, relatives] = [keeping(Intl.ListFormat, locale), keeping(Intl.RelativeTimeFormat, locale)];
  const dates = (options: Intl.DateTimeFormatOptions) => (at: Moment, timeZone?: string) =>
    moments({ ...options, timeZone }).format(new Date(at));
  const measure = (value: number, unit: string, maximumFractionDigits = 0) =>
    numbers({
      style: 'unit',
      unit,
      unitDisplay: locale.startsWith('zh') ? 'short' : 'narrow',
      maximumFractionDigits,
    }).format(value);
  return {
    locale,
    date: dates({ dateStyle: 'medium' }),
    time: dates({ timeStyle: 'short' }),
    dateTime: dates({ dateStyle: 'medium', timeStyle: 'short' }),
    /** With seconds. */
    instant: dates({ dateStyle: 'medium', timeStyle: 'medium' }),
    number: (value: number, maximumFractionDigits = 2) => numbers({ maximumFractionDigits }).format(value),
    percent: (share: number, maximumFractionDigits = 0) =>
      numbers({ style: 'percent', maximumFractionDigits }).format(share),
    list: (items: readonly string[]) => lists({ style: 'narrow' }).format(items),
    /** `amount` is in major units. As a string, it keeps every digit. */
    money: (amount: number | string, currency: string) =>
      numbers({ style: 'currency', currency }).format(amount as number),
    /** The two largest units: "1h 5m". */
    duration(milliseconds: number) {
      if (milliseconds < 1000) return measure(milliseconds, 'millisecond', milliseconds < 10 ? 1 : 0);
      if (milliseconds < 10_000) return measure(milliseconds / 1000, 'second', 1);
      const seconds = Math.round(milliseconds / 1000);
      const parts = UNITS.map(({ size, unit }, index) => ({
        count: Math.floor((seconds % (UNITS[index - 1]?.size ?? Infinity)) / size),
        unit,
      }));
      const largest = parts.findIndex(({ count }) => count > 0);
      const shown = parts.slice(largest, largest + 2).filter(({ count }) => count > 0);
      return shown.map(({ count, unit }) => measure(count, unit)).join(' ');
    },
    /** "5 minutes ago", or "in 2 hours". */
    relative(at: Moment, now: number) {
      const seconds = (new Date(at).getTime() - now) / 1000;
      const scale = UNITS.slice(0, -1).find(({ size }) => Math.abs(seconds) >= size);
      if (scale) return relatives({}).format(Math.trunc(seconds / scale.size), scale.unit);
      // A clock that ticks in steps can put what has just happened a few seconds ahead.
      const [past, future] = locale.startsWith('zh') ? ['刚刚', '即将'] : ['just now', 'in a moment'];
      return seconds > CLOCK_STEP ? future : past;
    },
  };
}

type Formats = ReturnType<typeof formatsFor>;

const made: Partial<Record<Language, Formats>> = {};

/** Formats for the chosen language, in the device's own regional variant of it. */
export function useFormat(): Formats {
  const language = useLanguage();
  const isRegional = (locale: string) => new RegExp(`^${language}-[A-Z]{2}$`).test(locale);
  return (made[language] ??= formatsFor(deviceLocales.find(isRegional) ?? language));
}
