//! A study as an SVG picture: dead keys over time, and below that their share, each against the
//! manual's bound.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use ttlsim_sim::workload::Point;

use super::units::{digits, keys, percent, time_unit};
use super::{Study, report};

const SIZE: (u32, u32) = (900, 620);
const HEADER_HEIGHT: u32 = 96;
const UPPER_HEIGHT: u32 = 300;
const MARGIN: i32 = 16;
/// Where the axes and the text above them begin.
const LEFT: i32 = 108;

/// The engine's and the server's. They can be told apart with any kind of colour blindness.
const CURVES: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(230, 140, 0)];
const FAINT: f64 = 0.45;
const INK: RGBColor = RGBColor(40, 44, 52);
const BOUND: RGBColor = RGBColor(150, 40, 60);
const GRID: RGBColor = RGBColor(228, 230, 234);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

struct Panel {
    label: &'static str,
    value: fn(&Point) -> f64,
    /// A fainter curve above it.
    peak: Option<fn(&Point) -> f64>,
    format: fn(f64) -> String,
    bound: f64,
    bound_label: String,
    /// Whether the axis of time is labelled beneath it.
    lowest: bool,
}

pub fn svg(study: &Study) -> String {
    let mut svg = String::new();
    draw(study, SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())
        .expect("a string can be written to");
    svg
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn draw(study: &Study, whole: Area) -> Drawn {
    whole.fill(&WHITE)?;
    let (top, rest) = whole.split_vertically(HEADER_HEIGHT);
    let (upper, lower) = rest.split_vertically(UPPER_HEIGHT);
    let found = &study.authority().findings;
    let (rate_bound, share_bound) = (found.rate_claim.bound, found.share_claim.bound);
    header(study, &top)?;
    let count = Panel {
        label: "Dead keys",
        value: |point| point.dead,
        peak: Some(|point| point.dead_peak as f64),
        format: keys,
        bound: rate_bound,
        bound_label: format!("the manual's bound: writes a second / 4 = {}", keys(rate_bound)),
        lowest: false,
    };
    let share = Panel {
        label: "Share of volatile keys",
        value: |point| point.dead_share,
        peak: None,
        format: percent,
        bound: share_bound,
        bound_label: format!("the manual's bound: {}", percent(share_bound)),
        lowest: true,
    };
    count.draw(study, &upper)?;
    share.draw(study, &lower)?;
    whole.present()
}

/// The title, the workload, and the key to the curves.
fn header(study: &Study, area: &Area) -> Drawn {
    let title = ("sans-serif", 24, FontStyle::Bold).into_font().color(&INK);
    area.draw_text("Keys that are past their deadline and still stored", &title, (LEFT, 16))?;
    let workload = report::describe(&study.workload);
    // Text is not measured, so a long line is made to fit by its number of letters.
    let size = (2000 / workload.len() as u32).clamp(8, 17);
    area.draw_text(&workload, &font(size), (LEFT, 44))?;
    let beside = font(16).pos(Pos::new(HPos::Left, VPos::Center));
    for ((run, colour), x) in study.runs().zip(CURVES).zip([LEFT, LEFT + 300]) {
        area.draw(&PathElement::new([(x, 80), (x + 24, 80)], colour.stroke_width(3)))?;
        let label = format!("{}, mean {}", run.name, keys(run.findings.dead_mean));
        area.draw_text(&label, &beside, (x + 30, 80))?;
    }
    let x = LEFT + 600;
    area.draw(&PathElement::new([(x, 80), (x + 24, 80)], CURVES[0].mix(FAINT)))?;
    area.draw_text("peak before a tick", &beside, (x + 30, 80))
}

impl Panel {
    fn draw(&self, study: &Study, area: &Area) -> Drawn {
        let duration = study.workload.duration.as_millis() as f64;
        let (unit, symbol) = time_unit(duration / 2.0);
        let end = duration / unit;
        let points = study.runs().flat_map(|run| &run.findings.series);
        let highest = points.map(self.peak.unwrap_or(self.value)).fold(self.bound, f64::max);
        let top = if highest > 0.0 { highest * 1.15 } else { 1.0 };

        let mut chart = ChartBuilder::on(area)
            .margin_top(8)
            .margin_right(28)
            .margin_left(MARGIN)
            .y_label_area_size(LEFT - MARGIN)
            .x_label_area_size(if self.lowest { 52 } else { 14 })
            .build_cartesian_2d(0.0..end, 0.0..top)?;
        let steady = study.authority().findings.steady_from_ms as f64 / unit;
        chart.draw_series([Rectangle::new([(steady, 0.0), (end, top)], GRID.mix(0.4).filled())])?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(INK.mix(0.5))
            .label_style(font(15))
            .axis_desc_style(font(17))
            .y_labels(7)
            .y_desc(self.label)
            .y_label_formatter(&|value| (self.format)(*value))
            .x_desc(if self.lowest { format!("Time ({symbol})") } else { String::new() })
            .x_label_formatter(&|time| if self.lowest { digits(*time, 4) } else { String::new() })
            .draw()?;

        for (run, colour) in study.runs().zip(CURVES) {
            let curve = |value: fn(&Point) -> f64| {
                let series = run.findings.series.iter();
                series.map(move |point| (point.time_ms as f64 / unit, value(point)))
            };
            if let Some(peak) = self.peak {
                chart.draw_series(LineSeries::new(curve(peak), colour.mix(FAINT)))?;
            }
            chart
                .draw_series(LineSeries::new(curve(self.value), colour.mix(0.9).stroke_width(2)))?;
        }

        let bound = [(0.0, self.bound), (end, self.bound)];
        chart.draw_series(DashedLineSeries::new(bound, 6, 4, BOUND.into()))?;
        let note = |at, text: &str, offset, style: TextStyle<'static>| {
            EmptyElement::at(at) + Text::new(text.to_owned(), offset, style)
        };
        let above = font(15).color(&BOUND).pos(Pos::new(HPos::Right, VPos::Bottom));
        chart.draw_series([note(bound[1], &self.bound_label, (-6, -3), above)])?;
        if !self.lowest {
            chart.draw_series([note((steady, top), "steady state", (6, 5), font(15))])?;
        }
        Ok(())
    }
}
