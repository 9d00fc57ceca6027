import { Monitor, Moon, Sun } from "lucide-preact";
import { Segmented } from "../ui";
import { language, theme } from "./preferences";
import { t } from "./strings";

export function Switches() {
  const languages = [
    { value: "en", label: "EN" },
    { value: "zh", label: "中文" },
  ] as const;
  const themes = [
    { value: "system", label: t.system, icon: Monitor },
    { value: "light", label: t.light, icon: Sun },
    { value: "dark", label: t.dark, icon: Moon },
  ] as const;
  return (
    <div class="preferences">
      <Segmented label={t.language} value={language.value} options={languages} onChange={(v) => (language.value = v)} />
      <Segmented label={t.theme} value={theme.value} options={themes} onChange={(v) => (theme.value = v)} />
    </div>
  );
}
