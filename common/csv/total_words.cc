#include "common/csv/total_words.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/csv/csv_header.h"

namespace manyrun {
namespace {

constexpr size_t kLongestLabel = 100;

// All are in the form that FoldName gives.
constexpr char kTotalWords[] =
    "total totals subtotal subtotals grandtotal sum sums "
    "summe gesamt gesamtsumme zwischensumme endsumme ergebnis gesamtergebnis teilergebnis "
    "insgesamt totaal subtotaal eindtotaal totaux somme totale totali subtotale somma totales "
    "totais suma soma summa totalt totalsumma delsumma totalsum delsum hovedtotal ialt "
    "yhteensä välisumma razem ogółem celkem součet mezisoučet spolu összesen összeg végösszeg "
    "ukupno skupaj kokku toplam jumlah σύνολο итого итог всего сумма разом всього "
    "合計 総計 小計 總計 合计 总计 小计 总和 합계 총계 소계 총합계 المجموع الإجمالي कुल";
constexpr char kAverageWords[] =
    "average averages avg mean durchschnitt mittelwert gemiddelde moyenne promedio medelvärde "
    "gennemsnit gjennomsnitt keskiarvo średnia průměr átlag ortalama среднее 平均 平均值 평균";
// These often label a total, but are as often the name of something.
constexpr char kHintWords[] =
    "all overall combined altogether aggregate everyone everything whole entire tot ttl ytd "
    "week weekly year annual median minimum maximum alle alles zusammen tous toutes tout ensemble "
    "todos todas todo tutti tutte tutto alla kaikki все som samlet alt media média σ 計 全体 전체";
// Qualifiers that do not weaken a word for a total: "Grand total", "Total général".
constexpr char kQualifiers[] =
    "grand sub overall running sous général generale complessivo general geral parcial parziale "
    "genel ara celkový końcowa kaikki общий промежуточный γενικό";
// Languages that join words together have these inside them: "Gesamtanzahl", "合計件数".
constexpr std::string_view kStems[] = {"total", "totaal", "gesamt", "yhteens", "合計",
                                       "総計",  "小計",   "總計",   "合计",    "总计",
                                       "小计",  "汇总",   "集計",   "합계",    "소계"};

struct Meaning {
  TotalWording wording = TotalWording::kNone;  // The wording of a label that is this word alone.
  bool is_qualifier = false;
};

Meaning MeaningOf(std::string_view word) {
  static const auto kMeanings = [] {
    std::unordered_map<std::string_view, Meaning> meanings;
    const auto meaning = [&](absl::string_view known) -> Meaning& {
      return meanings[{known.data(), known.size()}];
    };
    for (const auto& [words, wording] : {std::pair(+kTotalWords, TotalWording::kTotal),
                                         std::pair(+kAverageWords, TotalWording::kAverage),
                                         std::pair(+kHintWords, TotalWording::kSuggestive)}) {
      for (const auto known : absl::StrSplit(words, ' ')) meaning(known).wording = wording;
    }
    for (const auto known : absl::StrSplit(+kQualifiers, ' ')) meaning(known).is_qualifier = true;
    return meanings;
  }();
  const auto found = kMeanings.find(word);
  return found == kMeanings.end() ? Meaning() : found->second;
}

bool IsCompoundOfTotal(std::string_view word) {
  const auto has = [&](std::string_view stem) { return word.find(stem) != std::string_view::npos; };
  // "summe" counts only at the end of a word, or "Summer" would match.
  return word.ends_with("summe") || word.ends_with("summa") || std::ranges::any_of(kStems, has);
}

bool IsBetweenWords(char byte) { return absl::ascii_isascii(byte) && !absl::ascii_isalnum(byte); }

// Quickly rules out numbers, times and most codes, which may differ in each of millions of rows.
bool HasWord(std::string_view label) {
  const auto is_letter = [](char byte) {
    return absl::ascii_isalpha(byte) || !absl::ascii_isascii(byte);
  };
  const auto are_letters = [&](char a, char b) { return is_letter(a) && is_letter(b); };
  return std::ranges::adjacent_find(label, are_letters) != label.end();
}

}  // namespace

TotalWording TotalWordingOf(std::string_view label) {
  using enum TotalWording;
  if (label.size() > kLongestLabel || !HasWord(label)) return kNone;
  const std::string folded = FoldName(std::string(label));
  TotalWording strongest = kNone;
  bool has_other_words = false;
  bool has_compound = false;
  for (auto start = folded.begin(), end = start; end != folded.end(); start = end) {
    start = std::find_if_not(start, folded.end(), IsBetweenWords);
    end = std::find_if(start, folded.end(), IsBetweenWords);
    const std::string_view word(start, end);
    if (word.empty()) break;
    const Meaning meaning = MeaningOf(word);
    strongest = std::max(strongest, meaning.wording);
    if (meaning.wording != kNone || meaning.is_qualifier) continue;
    has_other_words = true;
    has_compound |= IsCompoundOfTotal(word);
  }
  if (!has_other_words) return strongest;
  if (has_compound || strongest > kSuggestive) return kSuggestive;
  return strongest == kNone ? kNone : kFaint;
}

}  // namespace manyrun
