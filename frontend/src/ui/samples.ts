const urls = import.meta.glob<string>("../../samples/**/*.{jpg,webp}", {
  eager: true,
  import: "default",
  query: "?no-inline",
});

export interface Sample {
  name: string;
  label: string;
  url: string;
  smallUrl: string;
  /** The domain that the picture is closest to, which picks its model and direction. */
  domain: string;
}

function sample(stem: string, label: string, domain: string): Sample {
  const [url = "", smallUrl = ""] = [`${stem}.jpg`, `small/${stem}.webp`].map((path) => urls[`../../samples/${path}`]);
  return { name: `${stem}.jpg`, label, url, smallUrl, domain };
}

export const samples = [
  sample("horse", "Racehorse", "horse"),
  sample("mountains", "Mountains", "summer"),
  sample("cup", "Red cup", "photo"),
  sample("citrus", "Citrus slices", "orange"),
  sample("bridge", "Bridge at night", "night"),
  sample("apple", "Drawn apple", "apple"),
];

export async function fetchFile(url: string, name: string): Promise<File> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new Error("the sample did not load; is frost serve still running?");
  return new File([await response.blob()], name);
}
