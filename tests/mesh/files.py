"""Descriptors written out in NLM's formats."""

from xml.sax.saxutils import escape

from meshtag.mesh import Concept

CONCEPTS = [
    Concept("C000002", "bevonium", ("piperidinium benzilate", "BVN"), ("D001241",), 1),
    Concept("C537748", "Wheezing syndrome, familial", ("BVN", "asthma-like"), ("D001249", "D008171"), 3),
    Concept("C000612089", "lecanemab", ("lecanemab-irmb",), ("D019819",), 1),
]


def _terms(terms):
    return "".join(f"<Term><String>{escape(term)}</String></Term>" for term in terms)


def _descriptor(descriptor, dates):
    qualifiers = "".join(
        "<AllowableQualifier><QualifierReferredTo><QualifierUI>Q000001</QualifierUI>"
        f"<QualifierName><String>{escape(name)}</String></QualifierName></QualifierReferredTo></AllowableQualifier>"
        for name in descriptor.allowable_qualifiers
    )
    positions = "".join(f"<TreeNumber>{position}</TreeNumber>" for position in descriptor.tree_numbers)
    return f"""<DescriptorRecord DescriptorClass = "{descriptor.descriptor_class}">
 <DescriptorUI>{descriptor.ui}</DescriptorUI>
 <DescriptorName><String>{escape(descriptor.name)}</String></DescriptorName>{dates}
 <AllowableQualifiersList>{qualifiers}</AllowableQualifiersList>
 <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo><DescriptorUI>D999999</DescriptorUI>
  <DescriptorName><String>Related</String></DescriptorName></DescriptorReferredTo></SeeRelatedDescriptor>
 </SeeRelatedList>
 <TreeNumberList>{positions}</TreeNumberList>
 <ConceptList>
  <Concept PreferredConceptYN="Y"><ScopeNote>About
    {descriptor.ui}.
   </ScopeNote><TermList>{_terms([descriptor.name, *descriptor.entry_terms[:1]])}</TermList></Concept>
  <Concept PreferredConceptYN="N"><ScopeNote>Narrower.</ScopeNote>
   <TermList>{_terms(descriptor.entry_terms[1:])}</TermList></Concept>
 </ConceptList>
</DescriptorRecord>
"""


def descriptor_xml(descriptors, doctype="", dates=""):
    records = "".join(_descriptor(descriptor, dates) for descriptor in descriptors)
    return (
        f'<?xml version="1.0"?>\n{doctype}<DescriptorRecordSet>\n{records}</DescriptorRecordSet>\n'.encode()
    )


def concept_xml(concepts, actions=()):
    def referred(tag, uis):
        return "".join(
            f"<{tag}><DescriptorReferredTo><DescriptorUI>{ui}</DescriptorUI></DescriptorReferredTo></{tag}>"
            for ui in uis
        )

    records = "".join(
        f"""<SupplementalRecord SCRClass = "{concept.concept_class}">
 <SupplementalRecordUI>{concept.ui}</SupplementalRecordUI>
 <SupplementalRecordName><String>{escape(concept.name)}</String></SupplementalRecordName>
 <HeadingMappedToList>
 {referred("HeadingMappedTo", (f"*{ui}" for ui in concept.mapped_to))}
 </HeadingMappedToList>
 <IndexingInformationList>{referred("IndexingInformation", ["D999999"])}</IndexingInformationList>
 <PharmacologicalActionList>{referred("PharmacologicalAction", actions)}</PharmacologicalActionList>
 <ConceptList><Concept><TermList>{_terms([concept.name, *concept.terms])}</TermList></Concept></ConceptList>
</SupplementalRecord>
"""
        for concept in concepts
    )
    return f'<?xml version="1.0"?>\n<SupplementalRecordSet>\n{records}</SupplementalRecordSet>\n'.encode()


def qualifier_xml(names):
    records = "".join(
        f"<QualifierRecord><QualifierUI>Q{number:06}</QualifierUI>"
        f"<QualifierName><String>{escape(name)}</String></QualifierName></QualifierRecord>\n"
        for number, name in enumerate(names, 1)
    )
    return f"<QualifierRecordSet>\n{records}</QualifierRecordSet>\n".encode()


def tree_file(descriptors):
    places = sorted((position, d.name) for d in descriptors for position in d.tree_numbers)
    return "".join(f"{name};{position}\n" for position, name in places).encode()
